package android.content.res;

import java.util.Locale;

public class Configuration {
    public static final int ORIENTATION_PORTRAIT = 1, ORIENTATION_LANDSCAPE = 2;
    public static final int UI_MODE_NIGHT_MASK = 0x30, UI_MODE_NIGHT_NO = 0x10, UI_MODE_NIGHT_YES = 0x20;

    public Locale locale;
    public float fontScale;
    public int mcc, mnc, orientation, uiMode, screenLayout, densityDpi, screenWidthDp, screenHeightDp, smallestScreenWidthDp;
    public int touchscreen, keyboard, keyboardHidden, hardKeyboardHidden, navigation, navigationHidden, colorMode;

    public Configuration() {}

    public Configuration(Configuration other) {
        setTo(other);
    }

    public void setTo(Configuration other) {
        locale = other.locale;
        fontScale = other.fontScale;
        mcc = other.mcc;
        mnc = other.mnc;
        orientation = other.orientation;
        uiMode = other.uiMode;
        screenLayout = other.screenLayout;
        densityDpi = other.densityDpi;
        screenWidthDp = other.screenWidthDp;
        screenHeightDp = other.screenHeightDp;
        smallestScreenWidthDp = other.smallestScreenWidthDp;
        touchscreen = other.touchscreen;
        keyboard = other.keyboard;
        keyboardHidden = other.keyboardHidden;
        hardKeyboardHidden = other.hardKeyboardHidden;
        navigation = other.navigation;
        navigationHidden = other.navigationHidden;
        colorMode = other.colorMode;
    }

    public void setLocale(Locale locale) {
        this.locale = locale;
    }

    public int getLayoutDirection() {
        return (screenLayout & 0xc0) == 0x80 ? 1 : 0;
    }
}
