package android.content.pm;

public class ComponentInfo extends PackageItemInfo {
    public ApplicationInfo applicationInfo;
    public String processName, permission;
    public boolean enabled = true, exported;

    public boolean isEnabled() {
        return enabled && applicationInfo.enabled;
    }

    @Override
    public CharSequence loadLabel(PackageManager manager) {
        return nonLocalizedLabel != null || labelRes != 0 ? super.loadLabel(manager) : applicationInfo.loadLabel(manager);
    }
}
