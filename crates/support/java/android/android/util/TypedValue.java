package android.util;

public class TypedValue {
    public static final int TYPE_NULL = 0, TYPE_REFERENCE = 1, TYPE_ATTRIBUTE = 2, TYPE_STRING = 3, TYPE_FLOAT = 4;
    public static final int TYPE_DIMENSION = 5, TYPE_FRACTION = 6, TYPE_FIRST_INT = 0x10, TYPE_INT_DEC = 0x10;
    public static final int TYPE_INT_HEX = 0x11, TYPE_INT_BOOLEAN = 0x12, TYPE_FIRST_COLOR_INT = 0x1c, TYPE_LAST_INT = 0x1f;

    private static final String[] UNITS = {"px", "dip", "sp", "pt", "in", "mm"};
    /** How many of a complex number's 24 bits are its fraction, by its radix. */
    private static final int[] FRACTION_BITS = {0, 7, 15, 23};

    public int type, data, resourceId, assetCookie, density;
    public int changingConfigurations = -1;
    public CharSequence string;

    public void setTo(TypedValue other) {
        type = other.type;
        data = other.data;
        string = other.string;
        resourceId = other.resourceId;
        assetCookie = other.assetCookie;
        density = other.density;
    }

    public float getFloat() {
        return Float.intBitsToFloat(data);
    }

    public float getDimension(DisplayMetrics metrics) {
        return complexToDimension(data, metrics);
    }

    public static float complexToFloat(int complex) {
        return (float) (complex >> 8) / (1 << FRACTION_BITS[complex >> 4 & 3]);
    }

    public static float complexToDimension(int complex, DisplayMetrics metrics) {
        return applyDimension(complex & 0xf, complexToFloat(complex), metrics);
    }

    /** Rounds, but never to zero. */
    public static int complexToDimensionPixelSize(int complex, DisplayMetrics metrics) {
        float exact = complexToDimension(complex, metrics);
        int rounded = (int) (exact + Math.copySign(0.5f, exact));
        return rounded != 0 ? rounded : (int) Math.signum(exact);
    }

    public static float applyDimension(int unit, float value, DisplayMetrics metrics) {
        return switch (unit) {
            case 0 -> value;
            case 1 -> value * metrics.density;
            case 2 -> value * metrics.scaledDensity;
            case 3 -> value * metrics.xdpi * (1f / 72);
            case 4 -> value * metrics.xdpi;
            case 5 -> value * metrics.xdpi * (1f / 25.4f);
            default -> 0;
        };
    }

    public CharSequence coerceToString() {
        return type == TYPE_STRING ? string : coerceToString(type, data);
    }

    public static String coerceToString(int type, int data) {
        return switch (type) {
            case TYPE_REFERENCE -> "@" + data;
            case TYPE_ATTRIBUTE -> "?" + data;
            case TYPE_FLOAT -> Float.toString(Float.intBitsToFloat(data));
            case TYPE_DIMENSION -> complexToFloat(data) + UNITS[data & 0xf];
            case TYPE_FRACTION -> complexToFloat(data) * 100 + ((data & 0xf) == 0 ? "%" : "%p");
            case TYPE_INT_HEX -> "0x" + Integer.toHexString(data);
            case TYPE_INT_BOOLEAN -> Boolean.toString(data != 0);
            default -> type < TYPE_FIRST_INT || type > TYPE_LAST_INT ? null
                    : type >= TYPE_FIRST_COLOR_INT ? "#" + Integer.toHexString(data) : Integer.toString(data);
        };
    }
}
