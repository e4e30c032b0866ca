package android.content.pm;

public class ApplicationInfo extends PackageItemInfo {
    public static final int FLAG_SYSTEM = 1, FLAG_DEBUGGABLE = 1 << 1, FLAG_HAS_CODE = 1 << 2;
    public static final int FLAG_ALLOW_BACKUP = 1 << 15, FLAG_INSTALLED = 1 << 23;

    public String className, processName, sourceDir, publicSourceDir, dataDir, nativeLibraryDir;
    public String[] splitSourceDirs;
    public int flags, uid, minSdkVersion, targetSdkVersion;
    public boolean enabled = true;
}
