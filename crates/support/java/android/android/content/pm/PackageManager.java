package android.content.pm;

import android.content.ComponentName;
import android.content.res.Resources;
import android.util.AndroidException;
import java.util.List;

public abstract class PackageManager {
    public static final int GET_ACTIVITIES = 0x1, GET_RECEIVERS = 0x2, GET_SERVICES = 0x4, GET_PROVIDERS = 0x8;
    public static final int GET_SIGNATURES = 0x40, GET_META_DATA = 0x80, MATCH_DISABLED_COMPONENTS = 0x200;
    public static final int GET_PERMISSIONS = 0x1000, GET_SIGNING_CERTIFICATES = 0x8000000;
    public static final int PERMISSION_GRANTED = 0, PERMISSION_DENIED = -1, CERT_INPUT_RAW_X509 = 0, CERT_INPUT_SHA256 = 1;

    public static class NameNotFoundException extends AndroidException {
        public NameNotFoundException() {}

        public NameNotFoundException(String name) {
            super(name);
        }
    }

    public record PackageInfoFlags(long getValue) {
        public static PackageInfoFlags of(long value) {
            return new PackageInfoFlags(value);
        }
    }

    public record ApplicationInfoFlags(long getValue) {
        public static ApplicationInfoFlags of(long value) {
            return new ApplicationInfoFlags(value);
        }
    }

    public abstract PackageInfo getPackageInfo(String name, int flags) throws NameNotFoundException;
    public abstract ApplicationInfo getApplicationInfo(String name, int flags) throws NameNotFoundException;
    public abstract ActivityInfo getActivityInfo(ComponentName name, int flags) throws NameNotFoundException;
    public abstract ActivityInfo getReceiverInfo(ComponentName name, int flags) throws NameNotFoundException;
    public abstract ServiceInfo getServiceInfo(ComponentName name, int flags) throws NameNotFoundException;
    public abstract ProviderInfo getProviderInfo(ComponentName name, int flags) throws NameNotFoundException;
    public abstract Resources getResourcesForApplication(String name) throws NameNotFoundException;
    public abstract PackageInfo getPackageArchiveInfo(String path, int flags);
    public abstract List<PackageInfo> getInstalledPackages(int flags);
    public abstract List<ApplicationInfo> getInstalledApplications(int flags);
    public abstract String[] getPackagesForUid(int uid);
    public abstract String getInstallerPackageName(String name);
    public abstract int checkPermission(String permission, String name);
    public abstract boolean hasSystemFeature(String name);
    public abstract boolean hasSigningCertificate(String name, byte[] certificate, int type);

    public PackageInfo getPackageInfo(String name, PackageInfoFlags flags) throws NameNotFoundException {
        return getPackageInfo(name, (int) flags.getValue());
    }

    public ApplicationInfo getApplicationInfo(String name, ApplicationInfoFlags flags) throws NameNotFoundException {
        return getApplicationInfo(name, (int) flags.getValue());
    }

    public CharSequence getApplicationLabel(ApplicationInfo info) {
        return info.loadLabel(this);
    }
}
