package android.view;

/** The times of a device whose user has changed no setting, in milliseconds. */
public class ViewConfiguration {
    public static int getTapTimeout() { return 100; }
    public static int getDoubleTapTimeout() { return 300; }
    public static int getLongPressTimeout() { return 400; }
    public static int getJumpTapTimeout() { return 500; }
    public static int getPressedStateDuration() { return 64; }
}
