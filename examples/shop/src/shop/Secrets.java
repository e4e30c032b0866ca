package shop;

/** Hides strings as obfuscators do, with a key that comes from the caller's name. */
public class Secrets {
    private static String reveal(byte[] hidden) {
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        int key = (caller.getClassName() + caller.getMethodName()).hashCode();
        StringBuilder text = new StringBuilder();
        for (byte unit : hidden) text.append((char) ((unit ^ key) & 0x7f));
        return text.toString();
    }
}
