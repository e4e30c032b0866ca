package android.util;

/** A user's class in place of grimsey's, with a method that grimsey's lacks. */
public class Log {
    public static int i(String tag, String message) { return -42; }

    public static void extra() {}
}
