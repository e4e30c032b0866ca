import static java.nio.charset.StandardCharsets.*;
import static support.Report.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Base64;

/** Comparing, searching, hashing and recoding strings of both coders from compiled code. */
public class RoutinesStrings {
    static final int[] LENGTHS = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 400};
    static final long[] sums = new long[5];

    static void mix(int which, long value) { sums[which] = sums[which] * 1000003 + value; }

    static String text(int length, char base, int at, char odd) {
        char[] chars = new char[length + 1];
        for (int i = 0; i < length; i++) chars[i + 1] = i == at ? odd : (char) (base + i * i % 5);
        return new String(chars, 1, length);
    }

    static void compareAndSearch(String plain, String other, int at, char odd) {
        mix(0, plain.equals(other) ? 1 : 0);
        mix(0, other.equals(new String(other.toCharArray())) ? 1 : 0);
        mix(0, plain.compareTo(other));
        mix(0, other.compareTo(plain));
        mix(0, other.compareTo(other.substring(0, other.length() / 2)));
        mix(1, other.hashCode());
        for (int from : new int[] {-1, at, at + 1, other.length() + 1}) {
            mix(2, other.indexOf(odd, from));
            mix(2, other.lastIndexOf(odd, from));
            mix(2, other.indexOf(odd + 0x100, from));
        }
        mix(2, other.indexOf(-1));
        String needle = other.substring(Math.max(0, at - 2), Math.min(other.length(), at + 2));
        mix(2, other.indexOf(needle));
        mix(2, other.indexOf(needle, at));
        mix(2, plain.indexOf(needle));
        mix(2, other.indexOf("abe", 3));
        mix(2, new StringBuilder(400).append(other).indexOf("\0"));
    }

    static void recode(String text) {
        char[] chars = new char[text.length() + 2];
        text.getChars(0, text.length(), chars, 1);
        mix(3, Arrays.hashCode(chars));
        StringBuilder builder = new StringBuilder(text).append('\u20ac').append(text).append(chars);
        mix(3, builder.toString().hashCode() + builder.substring(0, text.length()).hashCode());
        for (Charset charset : new Charset[] {UTF_8, ISO_8859_1, US_ASCII}) {
            byte[] bytes = text.getBytes(charset);
            mix(3, Arrays.hashCode(bytes) + new String(bytes, charset).hashCode());
            ByteBuffer out = ByteBuffer.allocate(text.length() + 1);
            charset.newEncoder().encode(CharBuffer.wrap(chars), out, true);
            mix(3, Arrays.hashCode(out.array()) + out.position());
        }
    }

    static void base64(int length) {
        byte[] data = new byte[length];
        for (int i = 0; i < length; i++) data[i] = (byte) (i * 251 - 1);
        Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder()};
        Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
        for (int i = 0; i < 3; i++) {
            String encoded = encoders[i].encodeToString(data);
            mix(4, encoded.hashCode() + Arrays.hashCode(decoders[i].decode(encoded)));
        }
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            Arrays.fill(sums, 0);
            for (int length : LENGTHS) {
                for (char base : "a\u0430".toCharArray()) {
                    String plain = text(length, base, -1, ' ');
                    for (char odd : "z\u00e9\uff41".toCharArray()) {
                        for (int at : new int[] {0, length / 2, Math.max(0, length - 1)}) {
                            compareAndSearch(plain, text(length, base, at, odd), at, odd);
                        }
                        recode(text(length, base, length * 3 / 4, odd));
                    }
                }
                base64(length);
            }
            show("compare, hash, search, recode, base64", sums);
            failsWith("getChars", () -> "abc".getChars(0, 3, new char[2], 0));
            failsWith("getChars", () -> "\u0430bc".getChars(0, 3, null, 0));
            fails("digit", () -> Base64.getDecoder().decode("AAAABBBBCC-CDDDDEEEE"));
            fails("digit", () -> Base64.getUrlDecoder().decode("AAAABBBBCCC\u00e9DDDDEEEE"));
        });
    }
}
