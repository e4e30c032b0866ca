import static support.Report.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32C;

/** Routines that change their method with the length of their input, on both sides of each such length. */
public class RoutinesWide {
    static final int[] LENGTHS = {59, 60, 61, 63, 827, 828, 831, 1023, 1024, 1025, 1600};
    static final byte[] DATA = new byte[1600];

    /** A bad digit ends the decoding, and nothing after the groups before it may have been written. */
    static int decodeSpoilt(byte[] digits, int at) {
        byte[] spoilt = digits.clone(), target = new byte[digits.length];
        spoilt[at] = '!';
        try {
            return Base64.getDecoder().decode(spoilt, target);
        } catch (IllegalArgumentException expected) {
            return Arrays.hashCode(target);
        }
    }

    static long base64(byte[] data) {
        Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder()};
        Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
        long sum = 0;
        for (int kind = 0; kind < 3; kind++) {
            byte[] digits = encoders[kind].encode(data);
            sum = sum * 31 + Arrays.hashCode(digits) + Arrays.hashCode(decoders[kind].decode(digits));
        }
        byte[] digits = Base64.getEncoder().encode(data);
        return sum + decodeSpoilt(digits, digits.length - 6) + decodeSpoilt(digits, digits.length / 2);
    }

    static long crc(int length) {
        CRC32C crc = new CRC32C();
        crc.update(DATA, 0, length);
        crc.update(DATA, DATA.length - length, length);
        return crc.getValue();
    }

    static long swapped(byte[] data) {
        ByteBuffer buffer = ByteBuffer.wrap(data, 1, data.length - 1).order(ByteOrder.BIG_ENDIAN);
        short[] shorts = new short[buffer.remaining() / 2];
        int[] ints = new int[buffer.remaining() / 4];
        long[] longs = new long[buffer.remaining() / 8];
        buffer.asShortBuffer().get(shorts);
        buffer.asIntBuffer().get(ints);
        buffer.asLongBuffer().get(longs);
        return (Arrays.hashCode(shorts) * 31L + Arrays.hashCode(ints)) * 31 + Arrays.hashCode(longs);
    }

    public static void main(String[] args) throws Throwable {
        new java.util.Random(1).nextBytes(DATA);
        repeat(() -> {
            for (int length : LENGTHS) {
                byte[] data = Arrays.copyOf(DATA, length);
                show("of " + length, base64(data), crc(length), swapped(data));
            }
        });
    }
}
