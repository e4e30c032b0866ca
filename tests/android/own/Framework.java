import android.content.Context;
import android.util.Log;

public class Framework {
    static int log() { return Log.i("tag", "one\ntwo"); }
    static void extra() { Log.extra(); }
    static String name(Context context) { return context.getPackageName(); }
    static String unused(Context context) { return "unused"; }

    public static void main(String[] arguments) { log(); }

    static class Screen extends Context {
        static void show() {}
    }
}
