package android.content.pm;

public class PackageInfo {
    public String packageName, versionName;
    public int versionCode, versionCodeMajor;
    public long firstInstallTime, lastUpdateTime;
    public ApplicationInfo applicationInfo;
    public ActivityInfo[] activities, receivers;
    public ServiceInfo[] services;
    public ProviderInfo[] providers;
    public String[] requestedPermissions;
    public Signature[] signatures;
    public SigningInfo signingInfo;

    public long getLongVersionCode() {
        return (long) versionCodeMajor << 32 | versionCode & 0xffffffffL;
    }

    public void setLongVersionCode(long code) {
        versionCodeMajor = (int) (code >> 32);
        versionCode = (int) code;
    }
}
