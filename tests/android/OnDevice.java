import android.app.ActivityThread;
import android.content.*;
import android.content.pm.*;
import android.content.res.*;
import android.net.Uri;
import android.os.*;
import android.util.*;
import java.io.*;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;
import org.xmlpull.v1.XmlPullParser;

/** Runs as DEX code beside examples/vault/vault.apk. */
public class OnDevice {
    static final Integer LIMIT = Integer.valueOf(1000);

    static void same(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw new AssertionError(Arrays.deepToString(new Object[] {expected, actual}));
    }

    public static void main(String[] arguments) throws Exception {
        Context app = ActivityThread.currentApplication();
        manifest(app);
        resources(app);
        storage(app);
        parcels();
        xml();
        library();
        System.out.println("as on a device");
    }

    static void manifest(Context app) throws Exception {
        same("vault.App", app.getClass().getName());
        PackageManager manager = app.getPackageManager();
        PackageInfo info = manager.getPackageInfo("com.example.vault", PackageManager.GET_META_DATA | PackageManager.GET_ACTIVITIES);
        same("7 1.2 29 vault.Screen", info.versionCode + " " + info.versionName + " " + info.applicationInfo.targetSdkVersion + " " + info.activities[0].name);
        Bundle data = info.applicationInfo.metaData;
        same("vault.example.com 3 true null", data.getString("server") + " " + data.getInt("retries") + " " + data.getBoolean("beta") + " " + data.getString("retries"));
        same("Vault", manager.getApplicationLabel(info.applicationInfo));
        same(null, app.getApplicationInfo().metaData);
        same(-1, app.checkSelfPermission("android.permission.CAMERA"));
        same(0, app.checkSelfPermission("android.permission.INTERNET"));
        XmlResourceParser menu = info.applicationInfo.loadXmlMetaData(manager, "menu");
        same(XmlPullParser.START_DOCUMENT, menu.next());
        menu.nextTag();
        menu.nextTag();
        same("item 2 Open 2 first", menu.getName() + " " + menu.getDepth() + " " + menu.getAttributeValue(null, "title") + " " + menu.getAttributeIntValue(null, "order", 0) + " " + menu.nextText());
    }

    static String certificate(Context app) throws Exception {
        Signature signature = app.getPackageManager().getPackageInfo(app.getPackageName(), PackageManager.GET_SIGNATURES).signatures[0];
        return HexFormat.ofDelimiter(":").withUpperCase().formatHex(MessageDigest.getInstance("SHA-256").digest(signature.toByteArray()));
    }

    static int id(Context app, String name) {
        return app.getResources().getIdentifier(name, null, "com.example.vault");
    }

    static String title(Context app) {
        return app.getString(id(app, "string/alias"));
    }

    static String asset(Context app) throws IOException {
        return new String(app.getAssets().open("keys/main.txt").readAllBytes()).trim();
    }

    static void resources(Context app) throws Exception {
        Resources resources = app.getResources();
        same("Vault", title(app));
        same("Hello, you \ud83d\udd11", app.getString(id(app, "string/greeting"), "you"));
        same(new String[] {"small", "Vault"}, resources.getStringArray(id(app, "array/sizes")));
        same("2 keys", resources.getQuantityString(id(app, "plurals/keys"), 2, 2));
        same(21, resources.getDimensionPixelSize(id(app, "dimen/gap")));
        same("com.example.vault:integer/limit", resources.getResourceName(id(app, "integer/limit")));
        same("keep it safe\n", new String(resources.openRawResource(id(app, "raw/motto")).readAllBytes()));
        same(0, id(app, "string/absent"));
        same("from the assets", asset(app));
        same(new String[] {"keys"}, app.getAssets().list(""));
        Configuration german = new Configuration();
        german.setLocale(Locale.GERMANY);
        same("Tresor", title(app.createConfigurationContext(german)));
    }

    static void storage(Context app) throws Exception {
        app.getSharedPreferences("a", 0).edit().putInt("n", 4).putString("s", "x").apply();
        app.getSharedPreferences("a", 0).edit().putInt("m", 5).clear().apply();
        same(Map.of("m", 5), app.getSharedPreferences("a", 0).getAll());
        for (String text : new String[] {"to be replaced", "one", "two"}) {
            try (OutputStream out = app.openFileOutput("log", text.equals("two") ? Context.MODE_APPEND : 0)) {
                out.write(text.getBytes());
            }
        }
        File log = new File("/data/data/com.example.vault/files/log"), moved = new File(app.getCacheDir(), "a/b/log");
        same(6L, log.length());
        same(true, moved.getParentFile().mkdirs() && log.renameTo(moved) && !log.exists() && !moved.getParentFile().delete());
        try (RandomAccessFile file = new RandomAccessFile(moved, "rw")) {
            file.write('O');
        }
        same("Onetwo", new BufferedReader(new FileReader(moved)).readLine());
        same(new String[] {"a"}, app.getCacheDir().list());
        File packed = File.createTempFile("some", ".zip", app.getCacheDir());
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(packed))) {
            out.putNextEntry(new ZipEntry("entry"));
            out.write(7);
        }
        try (ZipFile zip = new ZipFile(packed)) {
            same(7, zip.getInputStream(zip.getEntry("entry")).read());
        }
    }

    static void parcels() {
        Parcel parcel = Parcel.obtain();
        Bundle small = new Bundle();
        small.putInt("a", 7);
        parcel.writeBundle(small);
        same("14000000424e444c0100000001000000610000000100000007000000", HexFormat.of().formatHex(parcel.marshall()));
        Intent intent = new Intent("go", Uri.parse("a://b")).putExtra("list", new ArrayList<>(List.of(1, "x"))).putExtra("inner", small)
                .putExtra("longs", new long[] {1, 2}).putExtra("who", new ComponentName("p", "p.C"));
        parcel = Parcel.obtain();
        parcel.writeParcelable(intent, 0);
        parcel.setDataPosition(0);
        Intent copy = parcel.readParcelable(null);
        same(true, copy.filterEquals(intent) && parcel.dataAvail() == 0);
        same("[1, x] 7 2 p/.C", copy.getSerializableExtra("list") + " " + copy.getBundleExtra("inner").getInt("a") + " "
                + copy.getLongArrayExtra("longs")[1] + " " + copy.<ComponentName>getParcelableExtra("who").flattenToShortString());
    }

    static void xml() throws Exception {
        XmlPullParser parser = Xml.newPullParser();
        parser.setInput(new StringReader("<a xmlns:n='urn:n'><!--c--><n:b n:k='v'/>x &amp; <![CDATA[y]]></a>"));
        parser.nextTag();
        parser.nextTag();
        same("b urn:n v true", parser.getName() + " " + parser.getNamespace() + " " + parser.getAttributeValue("urn:n", "k") + " " + parser.isEmptyElementTag());
        same(XmlPullParser.END_TAG, parser.next());
        parser.next();
        same("x & y 1", parser.getText() + " " + parser.getDepth());
    }

    public static String frames() {
        StringJoiner names = new StringJoiner(" ");
        for (StackTraceElement frame : Arrays.copyOf(Thread.currentThread().getStackTrace(), 5)) names.add(frame.getMethodName());
        return names.toString();
    }

    static int limit() {
        return LIMIT;
    }

    static void library() throws Exception {
        same("getThreadStackTrace getStackTrace frames invoke library", OnDevice.class.getMethod("frames").invoke(null));
        StringWriter trace = new StringWriter();
        try {
            Integer.parseInt("x");
        } catch (NumberFormatException failure) {
            failure.printStackTrace(new PrintWriter(trace));
        }
        same(true, trace.toString().contains("\tat java.lang.Integer.parseInt("));
        same(0.75f, new android.view.animation.DecelerateInterpolator().getInterpolation(0.5f));
        same("Dalvik", System.getProperty("java.vm.name"));
        same(true, "h\u00e9\u0663".matches("\\w\\w\\d") && "\u00c9".matches("(?i)\u00e9"));
        same(0, java.util.regex.Pattern.compile("a").flags());
        same("subject=hi /a?t=1", Uri.parse("mailto:a@b?subject=hi").getQuery() + " " + Uri.parse("/a?t=1:2").getScheme());
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding", "AndroidOpenSSL");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new IvParameterSpec(new byte[12]));
        same("58e2fccefa7e3061367f1d57a4e7455a", HexFormat.of().formatHex(cipher.doFinal()));
        same("RSA/None/NoPadding", Cipher.getInstance("RSA/None/NoPadding").getAlgorithm());
        SparseArray<String> array = new SparseArray<>();
        for (int key = 0; key < 3; key++) array.put(key, "v");
        array.removeAt(0);
        array.removeAt(1);
        same("{2=v}", array.toString());
        for (int turn = 0; turn < 200_000; turn++) same(1000, limit());
        java.lang.reflect.Field field = OnDevice.class.getDeclaredField("LIMIT");
        field.setAccessible(true);
        field.set(null, 5);
        same(5, limit());
    }
}
