package android.content;

import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Configuration;
import android.content.res.Resources;
import android.os.Handler;
import android.os.Looper;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.util.concurrent.Executor;

/** What an app can ask of its own package. There are no system services, and no other components to start. */
public abstract class Context {
    public static final int MODE_PRIVATE = 0, MODE_APPEND = 0x8000;

    public abstract Context getApplicationContext();
    public abstract String getPackageName();
    public abstract String getOpPackageName();
    public abstract String getPackageCodePath();
    public abstract String getPackageResourcePath();
    public abstract ApplicationInfo getApplicationInfo();
    public abstract PackageManager getPackageManager();
    public abstract ClassLoader getClassLoader();
    public abstract Looper getMainLooper();
    public abstract AssetManager getAssets();
    public abstract Resources getResources();
    public abstract Context createConfigurationContext(Configuration changes);
    public abstract Context createPackageContext(String name, int flags) throws PackageManager.NameNotFoundException;
    public abstract SharedPreferences getSharedPreferences(String name, int mode);
    public abstract boolean deleteSharedPreferences(String name);
    public abstract File getDataDir();
    public abstract File getFilesDir();
    public abstract File getCacheDir();
    public abstract File getCodeCacheDir();
    public abstract File getNoBackupFilesDir();
    public abstract File getDir(String name, int mode);
    public abstract File getDatabasePath(String name);
    public abstract File getExternalFilesDir(String type);
    public abstract File getExternalCacheDir();
    public abstract File getFileStreamPath(String name);
    public abstract FileInputStream openFileInput(String name) throws FileNotFoundException;
    public abstract FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException;
    public abstract boolean deleteFile(String name);
    public abstract String[] fileList();
    public abstract int checkSelfPermission(String permission);
    public abstract int checkCallingOrSelfPermission(String permission);
    public abstract int checkPermission(String permission, int pid, int uid);
    public abstract boolean isRestricted();
    public abstract boolean isDeviceProtectedStorage();

    public CharSequence getText(int id) {
        return getResources().getText(id);
    }

    public String getString(int id) {
        return getResources().getString(id);
    }

    public String getString(int id, Object... arguments) {
        return getResources().getString(id, arguments);
    }

    public int getColor(int id) {
        return getResources().getColor(id);
    }

    public Executor getMainExecutor() {
        return new Handler(getMainLooper())::post;
    }

    /** The configuration never changes and memory is never trimmed, so they are never called. */
    public void registerComponentCallbacks(ComponentCallbacks callbacks) {}

    public void unregisterComponentCallbacks(ComponentCallbacks callbacks) {}
}
