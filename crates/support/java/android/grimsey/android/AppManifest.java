package grimsey.android;

import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageItemInfo;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;
import android.content.pm.Signature;
import android.content.pm.SigningInfo;
import android.content.res.Resources;
import android.os.Bundle;
import android.util.TypedValue;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;

/** What the app's manifest declares. Each answer is a new object, as one from the system's package manager is. */
final class AppManifest {
    private static final int LABEL = 0x01010001, ICON = 0x01010002, NAME = 0x01010003, PERMISSION = 0x01010006;
    private static final int ENABLED = 0x0101000e, DEBUGGABLE = 0x0101000f, EXPORTED = 0x01010010, PROCESS = 0x01010011;
    private static final int AUTHORITIES = 0x01010018, VALUE = 0x01010024, RESOURCE = 0x01010025, MIN_SDK = 0x0101020c;
    private static final int VERSION_CODE = 0x0101021b, VERSION_NAME = 0x0101021c, TARGET_SDK = 0x01010270;
    private static final int ALLOW_BACKUP = 0x01010280, VERSION_CODE_MAJOR = 0x01010576;
    private static final BinaryXml.Node ABSENT = new BinaryXml.Node(0, 0, null, "", List.of(), List.of());

    private static AppManifest instance;

    final String packageName;
    private final BinaryXml.Node root, application;

    static synchronized AppManifest get() {
        if (instance == null) instance = new AppManifest(Apk.base());
        return instance;
    }

    private AppManifest(Apk apk) {
        try {
            root = apk.xml(Apk.MANIFEST).root();
        } catch (FileNotFoundException absent) {
            throw new IllegalStateException(apk.path() + " has no " + Apk.MANIFEST);
        } catch (IOException cause) {
            throw new DamagedEntry(apk.location(Apk.MANIFEST), cause);
        }
        packageName = root.plain("package");
        if (packageName == null) throw new DamagedEntry(apk.location(Apk.MANIFEST), new IOException("it names no package"));
        application = first("application");
    }

    private BinaryXml.Node first(String tag) {
        return root.all(tag).stream().findFirst().orElse(ABSENT);
    }

    /** The resource table is read only for an attribute that refers to it. */
    private static TypedValue value(BinaryXml.Node node, int attribute) {
        TypedValue value = node.get(attribute);
        if (value == null || value.type != TypedValue.TYPE_REFERENCE || value.data >>> 24 <= 1) return value;
        TypedValue resolved = new TypedValue();
        Resources.getSystem().getValue(value.data, resolved, true);
        return resolved;
    }

    private static String text(BinaryXml.Node node, int attribute) {
        TypedValue value = value(node, attribute);
        return value == null ? null : (String) value.coerceToString();
    }

    private static int number(BinaryXml.Node node, int attribute, int fallback) {
        TypedValue value = value(node, attribute);
        return value == null || value.type < TypedValue.TYPE_FIRST_INT ? fallback : value.data;
    }

    private static int reference(BinaryXml.Node node, int attribute) {
        TypedValue value = node.get(attribute);
        return value != null && value.type == TypedValue.TYPE_REFERENCE ? value.data : 0;
    }

    private String className(BinaryXml.Node node) {
        String name = text(node, NAME);
        if (name == null) return null;
        return name.startsWith(".") ? packageName + name : name.contains(".") ? name : packageName + '.' + name;
    }

    String applicationClass() {
        return className(application);
    }

    List<String> permissions() {
        return root.all("uses-permission").stream().map(node -> text(node, NAME)).toList();
    }

    PackageInfo packageInfo(int flags) {
        PackageInfo info = new PackageInfo();
        info.packageName = packageName;
        info.versionName = text(root, VERSION_NAME);
        info.setLongVersionCode((long) number(root, VERSION_CODE_MAJOR, 0) << 32 | number(root, VERSION_CODE, 0) & 0xffffffffL);
        info.firstInstallTime = info.lastUpdateTime = new File(Apk.base().path()).lastModified();
        info.applicationInfo = applicationInfo(flags);
        if ((flags & PackageManager.GET_PERMISSIONS) != 0) info.requestedPermissions = orNull(permissions(), String[]::new);
        if ((flags & PackageManager.GET_ACTIVITIES) != 0) info.activities = orNull(activities(flags), ActivityInfo[]::new);
        if ((flags & PackageManager.GET_RECEIVERS) != 0) info.receivers = orNull(receivers(flags), ActivityInfo[]::new);
        if ((flags & PackageManager.GET_SERVICES) != 0) info.services = orNull(services(flags), ServiceInfo[]::new);
        if ((flags & PackageManager.GET_PROVIDERS) != 0) info.providers = orNull(providers(flags), ProviderInfo[]::new);
        if ((flags & (PackageManager.GET_SIGNATURES | PackageManager.GET_SIGNING_CERTIFICATES)) == 0) return info;
        Signers signers = new Signers(Apk.base());
        if ((flags & PackageManager.GET_SIGNATURES) != 0) {
            // An app that has changed its key shows old code the first one.
            info.signatures = orNull(signers.history.isEmpty() ? signers.current : signers.history.subList(0, 1), Signature[]::new);
        }
        if ((flags & PackageManager.GET_SIGNING_CERTIFICATES) != 0) {
            info.signingInfo = new SigningInfo(orNull(signers.current, Signature[]::new), orNull(signers.history, Signature[]::new));
        }
        return info;
    }

    private static <T> T[] orNull(List<T> items, IntFunction<T[]> arrays) {
        return items.isEmpty() ? null : items.toArray(arrays);
    }

    ApplicationInfo applicationInfo(int flags) {
        ApplicationInfo info = new ApplicationInfo();
        describe(info, application, flags);
        info.className = info.name;
        info.processName = Objects.toString(text(application, PROCESS), packageName);
        info.minSdkVersion = number(first("uses-sdk"), MIN_SDK, 1);
        info.targetSdkVersion = number(first("uses-sdk"), TARGET_SDK, info.minSdkVersion);
        info.flags = ApplicationInfo.FLAG_HAS_CODE | ApplicationInfo.FLAG_INSTALLED
                | (number(application, DEBUGGABLE, 0) != 0 ? ApplicationInfo.FLAG_DEBUGGABLE : 0)
                | (number(application, ALLOW_BACKUP, 1) != 0 ? ApplicationInfo.FLAG_ALLOW_BACKUP : 0);
        info.sourceDir = info.publicSourceDir = Apk.base().path();
        info.splitSourceDirs = orNull(Apk.ALL.stream().skip(1).map(Apk::path).toList(), String[]::new);
        info.dataDir = AppContext.dataFolder().getPath();
        info.nativeLibraryDir = "/data/app/" + packageName + "/lib/x86_64";
        info.uid = android.os.Process.myUid();
        return info;
    }

    List<ActivityInfo> activities(int flags) {
        List<ActivityInfo> all = new ArrayList<>(components("activity", node -> new ActivityInfo(), flags));
        all.addAll(components("activity-alias", node -> new ActivityInfo(), flags));
        return all;
    }

    List<ActivityInfo> receivers(int flags) {
        return components("receiver", node -> new ActivityInfo(), flags);
    }

    List<ServiceInfo> services(int flags) {
        return components("service", node -> new ServiceInfo(), flags);
    }

    List<ProviderInfo> providers(int flags) {
        return components("provider", node -> {
            ProviderInfo info = new ProviderInfo();
            info.authority = text(node, AUTHORITIES);
            return info;
        }, flags);
    }

    private <T extends ComponentInfo> List<T> components(String tag, Function<BinaryXml.Node, T> maker, int flags) {
        ApplicationInfo owner = applicationInfo(flags);
        List<T> components = new ArrayList<>();
        for (BinaryXml.Node node : application.all(tag)) {
            T info = maker.apply(node);
            describe(info, node, flags);
            info.applicationInfo = owner;
            info.enabled = number(node, ENABLED, 1) != 0;
            info.exported = number(node, EXPORTED, node.all("intent-filter").size()) != 0;
            info.permission = text(node, PERMISSION);
            String process = Objects.toString(text(node, PROCESS), owner.processName);
            info.processName = process.startsWith(":") ? packageName + process : process;
            if (info.enabled || (flags & PackageManager.MATCH_DISABLED_COMPONENTS) != 0) components.add(info);
        }
        return components;
    }

    private void describe(PackageItemInfo info, BinaryXml.Node node, int flags) {
        info.packageName = packageName;
        info.name = className(node);
        info.icon = reference(node, ICON);
        info.labelRes = reference(node, LABEL);
        if (info.labelRes == 0) info.nonLocalizedLabel = text(node, LABEL);
        if ((flags & PackageManager.GET_META_DATA) == 0 || node.all("meta-data").isEmpty()) return;
        info.metaData = new Bundle();
        for (BinaryXml.Node item : node.all("meta-data")) put(info.metaData, text(item, NAME), item);
    }

    private static void put(Bundle bundle, String name, BinaryXml.Node item) {
        if (reference(item, RESOURCE) != 0) {
            bundle.putInt(name, reference(item, RESOURCE));
            return;
        }
        TypedValue value = value(item, VALUE);
        switch (value == null ? TypedValue.TYPE_NULL : value.type) {
            case TypedValue.TYPE_STRING -> bundle.putString(name, (String) value.string);
            case TypedValue.TYPE_INT_BOOLEAN -> bundle.putBoolean(name, value.data != 0);
            case TypedValue.TYPE_FLOAT -> bundle.putFloat(name, value.getFloat());
            default -> {
                if (value != null && value.type >= TypedValue.TYPE_FIRST_INT) bundle.putInt(name, value.data);
            }
        }
    }
}
