package android.os;

/** A made-up device. The property android.os.Build.NAME, or android.os.Build.VERSION.NAME, sets the field NAME. */
public class Build {
    public static final String UNKNOWN = "unknown";

    public static final String BOARD = setting("BOARD", UNKNOWN);
    public static final String BOOTLOADER = setting("BOOTLOADER", UNKNOWN);
    public static final String BRAND = setting("BRAND", "generic");
    public static final String CPU_ABI = setting("CPU_ABI", "x86_64");
    public static final String CPU_ABI2 = setting("CPU_ABI2", "");
    public static final String DEVICE = setting("DEVICE", "generic");
    public static final String DISPLAY = setting("DISPLAY", UNKNOWN);
    public static final String FINGERPRINT = setting("FINGERPRINT", "grimsey");
    public static final String HARDWARE = setting("HARDWARE", UNKNOWN);
    public static final String HOST = setting("HOST", UNKNOWN);
    public static final String ID = setting("ID", UNKNOWN);
    public static final String MANUFACTURER = setting("MANUFACTURER", UNKNOWN);
    public static final String MODEL = setting("MODEL", "grimsey");
    public static final String PRODUCT = setting("PRODUCT", "generic");
    public static final String RADIO = setting("RADIO", UNKNOWN);
    public static final String SERIAL = setting("SERIAL", UNKNOWN);
    public static final String SKU = setting("SKU", UNKNOWN);
    public static final String SOC_MANUFACTURER = setting("SOC_MANUFACTURER", UNKNOWN);
    public static final String SOC_MODEL = setting("SOC_MODEL", UNKNOWN);
    public static final String TAGS = setting("TAGS", "release-keys");
    public static final String TYPE = setting("TYPE", "user");
    public static final String USER = setting("USER", UNKNOWN);
    public static final long TIME = Long.parseLong(setting("TIME", "0"));
    public static final String[] SUPPORTED_ABIS = setting("SUPPORTED_ABIS", CPU_ABI).split(",");
    public static final String[] SUPPORTED_32_BIT_ABIS = abis(false);
    public static final String[] SUPPORTED_64_BIT_ABIS = abis(true);

    public static String getSerial() {
        return SERIAL;
    }

    public static String getRadioVersion() {
        return null;
    }

    private static String[] abis(boolean areWide) {
        var chosen = new java.util.ArrayList<String>();
        for (String abi : SUPPORTED_ABIS) {
            if (abi.contains("64") == areWide) chosen.add(abi);
        }
        return chosen.toArray(new String[0]);
    }

    private static String setting(String name, String fallback) {
        return System.getProperty("android.os.Build." + name, fallback);
    }

    public static class VERSION {
        public static final String SDK = setting("VERSION.SDK_INT", "34").trim();
        public static final int SDK_INT = Integer.parseInt(SDK);
        public static final int PREVIEW_SDK_INT = Integer.parseInt(setting("VERSION.PREVIEW_SDK_INT", "0"));
        public static final String RELEASE = setting("VERSION.RELEASE", "14");
        public static final String RELEASE_OR_CODENAME = RELEASE;
        public static final String CODENAME = setting("VERSION.CODENAME", "REL");
        public static final String INCREMENTAL = setting("VERSION.INCREMENTAL", "0");
        public static final String BASE_OS = setting("VERSION.BASE_OS", "");
        public static final String SECURITY_PATCH = setting("VERSION.SECURITY_PATCH", "");
    }

    public static class VERSION_CODES {
        public static final int BASE = 1;
        public static final int BASE_1_1 = 2;
        public static final int CUPCAKE = 3;
        public static final int DONUT = 4;
        public static final int ECLAIR = 5;
        public static final int ECLAIR_0_1 = 6;
        public static final int ECLAIR_MR1 = 7;
        public static final int FROYO = 8;
        public static final int GINGERBREAD = 9;
        public static final int GINGERBREAD_MR1 = 10;
        public static final int HONEYCOMB = 11;
        public static final int HONEYCOMB_MR1 = 12;
        public static final int HONEYCOMB_MR2 = 13;
        public static final int ICE_CREAM_SANDWICH = 14;
        public static final int ICE_CREAM_SANDWICH_MR1 = 15;
        public static final int JELLY_BEAN = 16;
        public static final int JELLY_BEAN_MR1 = 17;
        public static final int JELLY_BEAN_MR2 = 18;
        public static final int KITKAT = 19;
        public static final int KITKAT_WATCH = 20;
        public static final int LOLLIPOP = 21;
        public static final int LOLLIPOP_MR1 = 22;
        public static final int M = 23;
        public static final int N = 24;
        public static final int N_MR1 = 25;
        public static final int O = 26;
        public static final int O_MR1 = 27;
        public static final int P = 28;
        public static final int Q = 29;
        public static final int R = 30;
        public static final int S = 31;
        public static final int S_V2 = 32;
        public static final int TIRAMISU = 33;
        public static final int UPSIDE_DOWN_CAKE = 34;
        public static final int VANILLA_ICE_CREAM = 35;
        public static final int BAKLAVA = 36;
        public static final int CUR_DEVELOPMENT = 10000;
    }
}
