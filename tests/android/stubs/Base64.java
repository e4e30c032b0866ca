package android.util;

public class Base64 {
    public static byte[] decode(String text, int flags) { throw new RuntimeException("Stub!"); }
}
