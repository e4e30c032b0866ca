import java.util.Base64;

/** Calls of decoders. A method named "known…" gets "hi", and for one named "unknown…" the arguments do not tell. */
public class Hidden {
    static final int[] CHANGED = {0};
    static final int[] FIXED = {1};
    static final Decoder SHARED = new Keyed();
    static int key;

    static {
        setKey();
    }

    static void setKey() {
        key = 1;
    }

    interface Decoder {
        String decode(String text);
    }

    static class Keyed implements Decoder {
        int[] key = {1};

        public String decode(String text) {
            return text(text, key);
        }
    }

    static class Rolling {
        int key;

        String next(String text) {
            return text(text, new int[] {++key});
        }
    }

    static String text(String text, int[] key) {
        char[] letters = text.toCharArray();
        for (int at = 0; at < letters.length; at++) letters[at] ^= key[0];
        return new String(letters);
    }

    static byte[] flip(byte[] bytes) {
        for (int at = 0; at < bytes.length; at++) bytes[at] ^= 1;
        return bytes;
    }

    static String inPlace(byte[] bytes) { return new String(flip(bytes)); }
    static String copied(byte[] bytes) { return inPlace(bytes.clone()); }
    static String first(byte[][] rows) { return copied(rows[0]); }
    static String any(Object... parts) { return parts[1] == Hidden.class && parts[2] instanceof String[] ? copied((byte[]) parts[0]) : ""; }

    static String knownByTypes() { return any(new byte[] {105, 104}, Hidden.class, new String[] {"a"}); }
    static String knownByInterface() { return SHARED.decode("ih"); }
    static String knownByHelper() { return text("ih", new int[] {key}); }
    static String knownByStatic() { return text("ih", FIXED); }
    static String knownByBytes() { return new String(flip(new byte[] {105, 104})); }
    static String knownByLibrary() { return new String(Base64.getDecoder().decode("aGk=")); }

    static String knownTwice() {
        byte[] bytes = {105, 104};
        return copied(bytes) + copied(bytes);
    }

    static String knownWhenFilledLate() {
        byte[] row = new byte[2];
        byte[][] rows = {row};
        row[0] = 105;
        row[1] = 104;
        return first(rows);
    }

    static String knownInHandler() {
        byte[] bytes = {105, 104};
        try {
            return System.getProperty("a").trim();
        } catch (NullPointerException expected) {
            return copied(bytes);
        }
    }

    static String knownThenUnknown() {
        byte[] bytes = {105, 104};
        Rolling rolling = new Rolling();
        return inPlace(bytes) + rolling.next("ih") + inPlace(bytes) + rolling.next("kj");
    }

    static String unknownAfterHelper() {
        byte[] bytes = {104, 105};
        flip(bytes);
        return copied(bytes);
    }

    static String unknownAfterStore() {
        Keyed keyed = new Keyed();
        keyed.key[0] = 0;
        return keyed.decode("hi");
    }

    static String unknownStatic() {
        CHANGED[0] = 1;
        return text("ih", CHANGED);
    }

    static String knownReceiver() { return new Keyed().decode("ih"); }
}
