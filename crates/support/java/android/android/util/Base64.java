package android.util;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

public class Base64 {
    public static final int DEFAULT = 0;
    public static final int NO_PADDING = 1;
    public static final int NO_WRAP = 2;
    public static final int CRLF = 4;
    public static final int URL_SAFE = 8;
    public static final int NO_CLOSE = 16;

    private static final int LINE_LENGTH = 76;

    private Base64() {}

    public static byte[] decode(String text, int flags) {
        return decode(text.getBytes(StandardCharsets.UTF_8), flags);
    }

    public static byte[] decode(byte[] input, int flags) {
        return decode(input, 0, input.length, flags);
    }

    /** Passes over what is not in the alphabet. Padding is optional, but must be right if it is there. */
    public static byte[] decode(byte[] input, int offset, int length, int flags) {
        byte[] output = new byte[(int) (length * 3L / 4)];
        int size = 0, digits = 0, padding = 0, bits = 0;
        for (int at = offset; at < offset + length; at++) {
            int digit = digitOf(input[at], (flags & URL_SAFE) != 0);
            if (input[at] == '=') padding++;
            if (digit < 0) continue;
            if (padding > 0) throw malformed();
            bits = bits << 6 | digit;
            int place = digits++ % 4;
            if (place > 0) output[size++] = (byte) (bits >> (6 - 2 * place));
        }
        if (digits % 4 == 1 || padding > 0 && padding != (4 - digits % 4) % 4) throw malformed();
        return Arrays.copyOf(output, size);
    }

    private static int digitOf(byte letter, boolean isUrlSafe) {
        if (letter >= 'A' && letter <= 'Z') return letter - 'A';
        if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
        if (letter >= '0' && letter <= '9') return letter - '0' + 52;
        if (letter == (isUrlSafe ? '-' : '+')) return 62;
        return letter == (isUrlSafe ? '_' : '/') ? 63 : -1;
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException("bad base-64");
    }

    public static String encodeToString(byte[] input, int flags) {
        return encodeToString(input, 0, input.length, flags);
    }

    /** Unless NO_WRAP is set, every line ends in a line break, the last one too. */
    public static String encodeToString(byte[] input, int offset, int length, int flags) {
        if (offset < 0 || length < 0 || length > input.length - offset) throw new ArrayIndexOutOfBoundsException();
        var encoder = (flags & URL_SAFE) != 0 ? java.util.Base64.getUrlEncoder() : java.util.Base64.getEncoder();
        if ((flags & NO_PADDING) != 0) encoder = encoder.withoutPadding();
        String text = encoder.encodeToString(Arrays.copyOfRange(input, offset, offset + length));
        if ((flags & NO_WRAP) != 0) return text;
        StringBuilder lines = new StringBuilder();
        for (int start = 0; start < text.length(); start += LINE_LENGTH) {
            lines.append(text, start, Math.min(text.length(), start + LINE_LENGTH));
            lines.append((flags & CRLF) != 0 ? "\r\n" : "\n");
        }
        return lines.toString();
    }

    public static byte[] encode(byte[] input, int flags) {
        return encode(input, 0, input.length, flags);
    }

    public static byte[] encode(byte[] input, int offset, int length, int flags) {
        return encodeToString(input, offset, length, flags).getBytes(StandardCharsets.US_ASCII);
    }
}
