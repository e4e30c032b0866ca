package android.graphics;

/** Colours that are packed in an {@code int}. */
public class Color {
    public static int alpha(int color) { return color >>> 24; }
    public static int red(int color) { return color >> 16 & 0xff; }
    public static int green(int color) { return color >> 8 & 0xff; }
    public static int blue(int color) { return color & 0xff; }

    public static int rgb(int red, int green, int blue) {
        return argb(0xff, red, green, blue);
    }

    public static int argb(int alpha, int red, int green, int blue) {
        return alpha << 24 | red << 16 | green << 8 | blue;
    }
}
