package grimsey.android;

import android.content.Context;
import android.content.SharedPreferences;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Configuration;
import android.content.res.Resources;
import android.os.Looper;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The context at the bottom of every wrapper. Nothing is read from the APK before a method needs it. */
public final class AppContext extends Context {
    public static final AppContext INSTANCE = new AppContext(null);

    private static final Map<String, Preferences> PREFERENCES = new ConcurrentHashMap<>();
    private static final PackageManager PACKAGE_MANAGER = new AppPackageManager();

    private final Configuration changes;
    private Resources resources;

    private AppContext(Configuration changes) {
        this.changes = changes;
    }

    /** From now on {@code java.io} keeps this folder and all below it in memory. */
    private static native void mount(String folder);

    /** Files must work although the manifest does not. */
    private static File mounted(String parent) {
        String name;
        try {
            name = AppManifest.get().packageName.replaceAll("[^\\w.]|^\\.", "_");
        } catch (IllegalStateException unknown) {
            name = "app";
        }
        mount(parent + name);
        return new File(parent + name);
    }

    static File dataFolder() {
        return mounted("/data/user/0/");
    }

    private static File made(File parent, String name) {
        File folder = new File(parent, name);
        folder.mkdir();
        return folder;
    }

    private static File child(File folder, String name) {
        if (name.contains("/")) throw new IllegalArgumentException("File " + name + " contains a path separator");
        return new File(folder, name);
    }

    private static File external(String name) {
        return made(mounted("/storage/emulated/0/Android/data/"), name);
    }

    @Override
    public Context getApplicationContext() {
        return RunningApp.application();
    }

    @Override
    public String getPackageName() {
        return AppManifest.get().packageName;
    }

    @Override
    public String getOpPackageName() {
        return getPackageName();
    }

    @Override
    public String getPackageCodePath() {
        return Apk.base().path();
    }

    @Override
    public String getPackageResourcePath() {
        return getPackageCodePath();
    }

    @Override
    public ApplicationInfo getApplicationInfo() {
        return AppManifest.get().applicationInfo(0);
    }

    @Override
    public PackageManager getPackageManager() {
        return PACKAGE_MANAGER;
    }

    @Override
    public ClassLoader getClassLoader() {
        return AppContext.class.getClassLoader();
    }

    @Override
    public Looper getMainLooper() {
        return Looper.getMainLooper();
    }

    @Override
    public AssetManager getAssets() {
        return getResources().getAssets();
    }

    @Override
    public synchronized Resources getResources() {
        if (resources == null) resources = new Resources(new AssetManager(), null, changes);
        return resources;
    }

    @Override
    public Context createConfigurationContext(Configuration changes) {
        return new AppContext(new Configuration(changes));
    }

    @Override
    public Context createPackageContext(String name, int flags) throws PackageManager.NameNotFoundException {
        PACKAGE_MANAGER.getApplicationInfo(name, 0);
        return this;
    }

    @Override
    public SharedPreferences getSharedPreferences(String name, int mode) {
        return PREFERENCES.computeIfAbsent(String.valueOf(name), key -> new Preferences());
    }

    @Override
    public boolean deleteSharedPreferences(String name) {
        PREFERENCES.remove(name);
        return true;
    }

    @Override
    public File getDataDir() {
        return dataFolder();
    }

    @Override
    public File getFilesDir() {
        return made(dataFolder(), "files");
    }

    @Override
    public File getCacheDir() {
        return made(dataFolder(), "cache");
    }

    @Override
    public File getCodeCacheDir() {
        return made(dataFolder(), "code_cache");
    }

    @Override
    public File getNoBackupFilesDir() {
        return made(dataFolder(), "no_backup");
    }

    @Override
    public File getDir(String name, int mode) {
        return made(dataFolder(), child(dataFolder(), "app_" + name).getName());
    }

    @Override
    public File getDatabasePath(String name) {
        return name.startsWith("/") ? new File(name) : child(made(dataFolder(), "databases"), name);
    }

    @Override
    public File getExternalFilesDir(String type) {
        return type == null ? external("files") : made(external("files"), type);
    }

    @Override
    public File getExternalCacheDir() {
        return external("cache");
    }

    @Override
    public File getFileStreamPath(String name) {
        return child(getFilesDir(), name);
    }

    @Override
    public FileInputStream openFileInput(String name) throws FileNotFoundException {
        return new FileInputStream(getFileStreamPath(name));
    }

    @Override
    public FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException {
        return new FileOutputStream(getFileStreamPath(name), (mode & MODE_APPEND) != 0);
    }

    @Override
    public boolean deleteFile(String name) {
        return getFileStreamPath(name).delete();
    }

    @Override
    public String[] fileList() {
        return getFilesDir().list();
    }

    @Override
    public int checkSelfPermission(String permission) {
        return PACKAGE_MANAGER.checkPermission(permission, getPackageName());
    }

    @Override
    public int checkCallingOrSelfPermission(String permission) {
        return checkSelfPermission(permission);
    }

    @Override
    public int checkPermission(String permission, int pid, int uid) {
        return uid == android.os.Process.myUid() ? checkSelfPermission(permission) : PackageManager.PERMISSION_DENIED;
    }

    @Override
    public boolean isRestricted() {
        return false;
    }

    @Override
    public boolean isDeviceProtectedStorage() {
        return false;
    }
}
