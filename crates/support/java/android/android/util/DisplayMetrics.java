package android.util;

public class DisplayMetrics {
    public static final int DENSITY_DEFAULT = 160;

    public int widthPixels, heightPixels, densityDpi;
    public float density, scaledDensity, xdpi, ydpi;

    /** The screen of the made-up device. */
    public void setToDefaults() {
        widthPixels = 1080;
        heightPixels = 1920;
        xdpi = ydpi = densityDpi = 420;
        density = scaledDensity = (float) densityDpi / DENSITY_DEFAULT;
    }
}
