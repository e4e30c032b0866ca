import static support.Hot.warm;
import static support.Report.*;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Copies of a constant size, which need no call: between arrays, within one in both directions, and through a direct buffer. */
public class OptShortCopies {
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(300);

    static long copy(byte[] bytes, long[] longs, int from, int to) {
        System.arraycopy(bytes, from, bytes, to, 33);
        System.arraycopy(bytes, to, bytes, from, 128);
        System.arraycopy(longs, from & 7, longs, to & 7, 9);
        DIRECT.clear().put(bytes, from, 7).put(bytes, to, 100).put(bytes, 0, 129).position(to);
        byte[] back = new byte[64];
        DIRECT.get(back).get(bytes, from, 13);
        return Arrays.hashCode(bytes) + 31L * Arrays.hashCode(longs) + Arrays.hashCode(back) + back[63];
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = new byte[170];
        long[] longs = new long[16];
        show("copies", warm(turn -> {
            bytes[turn * 7 % 170] = (byte) turn;
            longs[turn & 15] += turn;
            return copy(bytes, longs, turn % 41, turn % 37);
        }));
        failsWith("beyond the end", () -> copy(bytes, longs, 0, 43));
        show("after that", Arrays.hashCode(bytes));
    }
}
