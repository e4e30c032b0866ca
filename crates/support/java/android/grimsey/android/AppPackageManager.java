package grimsey.android;

import android.content.ComponentName;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;
import android.content.pm.Signature;
import android.content.res.Resources;
import java.io.File;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A device on which only this app is installed, by hand, with every permission that it asks for. */
final class AppPackageManager extends PackageManager {
    private static AppManifest manifest(String packageName) throws NameNotFoundException {
        if (!AppManifest.get().packageName.equals(packageName)) throw new NameNotFoundException(packageName);
        return AppManifest.get();
    }

    private static <T extends ComponentInfo> T named(ComponentName name, List<T> components) throws NameNotFoundException {
        return components.stream().filter(info -> name.getClassName().equals(info.name)).findFirst()
                .orElseThrow(() -> new NameNotFoundException(name.toString()));
    }

    @Override
    public PackageInfo getPackageInfo(String name, int flags) throws NameNotFoundException {
        return manifest(name).packageInfo(flags);
    }

    @Override
    public ApplicationInfo getApplicationInfo(String name, int flags) throws NameNotFoundException {
        return manifest(name).applicationInfo(flags);
    }

    @Override
    public ActivityInfo getActivityInfo(ComponentName name, int flags) throws NameNotFoundException {
        return named(name, manifest(name.getPackageName()).activities(flags));
    }

    @Override
    public ActivityInfo getReceiverInfo(ComponentName name, int flags) throws NameNotFoundException {
        return named(name, manifest(name.getPackageName()).receivers(flags));
    }

    @Override
    public ServiceInfo getServiceInfo(ComponentName name, int flags) throws NameNotFoundException {
        return named(name, manifest(name.getPackageName()).services(flags));
    }

    @Override
    public ProviderInfo getProviderInfo(ComponentName name, int flags) throws NameNotFoundException {
        return named(name, manifest(name.getPackageName()).providers(flags));
    }

    @Override
    public PackageInfo getPackageArchiveInfo(String path, int flags) {
        if (new File(path).getAbsolutePath().equals(Apk.base().path())) return AppManifest.get().packageInfo(flags);
        throw new UnsupportedOperationException("grimsey has getPackageArchiveInfo only for the app's own APK");
    }

    @Override
    public List<PackageInfo> getInstalledPackages(int flags) {
        return new ArrayList<>(List.of(AppManifest.get().packageInfo(flags)));
    }

    @Override
    public List<ApplicationInfo> getInstalledApplications(int flags) {
        return new ArrayList<>(List.of(AppManifest.get().applicationInfo(flags)));
    }

    @Override
    public String[] getPackagesForUid(int uid) {
        return uid == android.os.Process.myUid() ? new String[] {AppManifest.get().packageName} : null;
    }

    @Override
    public String getInstallerPackageName(String name) {
        if (!AppManifest.get().packageName.equals(name)) throw new IllegalArgumentException("Unknown package: " + name);
        return null;
    }

    @Override
    public int checkPermission(String permission, String name) {
        AppManifest own = AppManifest.get();
        return own.packageName.equals(name) && own.permissions().contains(permission) ? PERMISSION_GRANTED : PERMISSION_DENIED;
    }

    @Override
    public boolean hasSystemFeature(String name) {
        return false;
    }

    @Override
    public Resources getResourcesForApplication(String name) throws NameNotFoundException {
        manifest(name);
        return AppContext.INSTANCE.getResources();
    }

    @Override
    public boolean hasSigningCertificate(String name, byte[] certificate, int type) {
        if (!AppManifest.get().packageName.equals(name)) return false;
        Signers signers = new Signers(Apk.base());
        // Of several signers, no one alone has signed the app.
        if (signers.current.size() > 1) return false;
        try {
            for (Signature own : signers.history.isEmpty() ? signers.current : signers.history) {
                byte[] bytes = own.toByteArray();
                if (type == CERT_INPUT_SHA256) bytes = MessageDigest.getInstance("SHA-256").digest(bytes);
                if (Arrays.equals(bytes, certificate)) return true;
            }
            return false;
        } catch (GeneralSecurityException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
