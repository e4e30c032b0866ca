import static support.Report.*;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Copying, filling, comparing and hashing arrays from compiled code, at every length where the method changes. */
public class RoutinesArrays {
    static final int[] LENGTHS = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257, 700};
    static long sum;

    static void mix(long value) { sum = sum * 1000003 + value; }

    static void finish(String label) {
        show(label, sum);
        sum = 0;
    }

    static byte[] bytes(int length) {
        byte[] array = new byte[length];
        for (int i = 0; i < length; i++) array[i] = (byte) (i * 37 + 11);
        return array;
    }

    static void copy(Object source, int from, Object target, int to, int count) {
        System.arraycopy(source, from, target, to, count);
    }

    static void copies(int n) {
        byte[] b = bytes(n + 5);
        char[] c = new char[n + 5];
        int[] w = new int[n + 5];
        long[] l = new long[n + 5];
        Integer[] boxes = new Integer[n + 5];
        for (int i = 0; i < n + 5; i++) {
            c[i] = (char) (b[i] * 257);
            l[i] = (long) (w[i] = b[i] * 0x1010101) << 20;
            boxes[i] = i % 7 == 3 ? null : Integer.valueOf(1000 + i);
        }
        for (Object array : new Object[] {b, c, w, l, boxes}) {
            copy(array, 0, array, 3, n);
            copy(array, 5, array, 1, n);
            copy(array, n + 5, array, n + 5, 0);
        }
        Object[] wider = new Object[n + 1];
        Number[] narrower = new Number[n + 2];
        copy(boxes, 2, wider, 1, n);
        copy(wider, 1, narrower, 2, n);
        mix(Arrays.hashCode(b));
        mix(Arrays.hashCode(c));
        mix(Arrays.hashCode(w));
        mix(Arrays.hashCode(l));
        mix(Arrays.hashCode(narrower));
        mix(Arrays.hashCode(Arrays.copyOf(boxes, n)));
        mix(Arrays.hashCode(Arrays.copyOf(wider, n + 3, Number[].class)));
        mix(Arrays.hashCode(Arrays.copyOfRange(boxes, 4, n + 9)));
    }

    static void fills(int n) {
        boolean[] z = new boolean[n + 2];
        byte[] b = new byte[n + 2];
        char[] c = new char[n + 2];
        short[] s = new short[n + 2];
        int[] w = new int[n + 2];
        long[] l = new long[n + 2];
        float[] f = new float[n + 2];
        double[] d = new double[n + 2];
        CharSequence[] o = new CharSequence[n + 2];
        Arrays.fill(z, true);
        Arrays.fill(b, (byte) -3);
        Arrays.fill(c, '\u8123');
        Arrays.fill(s, (short) -300);
        Arrays.fill(w, -123456789);
        Arrays.fill(l, 0x123456789abcdefL);
        Arrays.fill(f, -1.25f);
        Arrays.fill(d, Math.PI);
        Arrays.fill(o, "all");
        Arrays.fill(z, 1, n + 1, false);
        Arrays.fill(b, 1, n + 1, (byte) n);
        Arrays.fill(c, 1, n + 1, (char) ~n);
        Arrays.fill(s, 1, n + 1, (short) n);
        Arrays.fill(w, 1, n + 1, ~n);
        Arrays.fill(l, 1, n + 1, -n);
        Arrays.fill(f, 1, n + 1, n);
        Arrays.fill(d, 1, n + 1, n);
        Arrays.fill(o, 1, n + 1, n % 2 == 0 ? null : "part");
        mix(Arrays.deepHashCode(new Object[] {z, b, c, s, w, l, f, d, o}));
    }

    static void comparisons(int n) {
        byte[] b = bytes(n);
        long[] l = new long[n];
        char[] c = new char[n];
        float[] f = new float[n];
        Arrays.fill(f, Float.NaN);
        mix(Arrays.equals(b, bytes(n)) && Arrays.equals(l, l.clone()) && !Arrays.equals(c, new char[n + 1]) ? 1 : 0);
        for (int at : new int[] {0, n / 2, n - 9, n - 1}) {
            if (at < 0 || at >= n) continue;
            byte[] b2 = b.clone();
            long[] l2 = l.clone();
            char[] c2 = c.clone();
            float[] f2 = f.clone();
            b2[at] ^= 0x80;
            l2[at] = Long.MIN_VALUE;
            c2[at] = 0x100;
            f2[at] = Float.intBitsToFloat(0x7fc00001);
            mix(Arrays.equals(b, b2) || Arrays.equals(l, l2) || Arrays.equals(c, c2) ? 1 : 0);
            mix(Arrays.mismatch(b, b2));
            mix(Arrays.mismatch(b, 1, n, b2, 1, n));
            mix(Arrays.mismatch(l, l2));
            mix(Arrays.compare(c, c2));
            mix(Arrays.mismatch(f, f2));
            mix(DIRECT.clear().put(b2).flip().mismatch(ByteBuffer.wrap(b)));
        }
    }

    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(1024);

    static void refusals() {
        int[] w = {1, 2, 3};
        for (int[] r : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {1, 0, 3}, {0, 4, 0}, {1, 1, Integer.MAX_VALUE}}) {
            fails("range", () -> copy(w, r[0], w, r[1], r[2]));
            failsWith("range", () -> copy(new String[3], r[0], new Object[3], r[1], r[2]));
        }
        failsWith("null", () -> copy(null, 0, w, 0, 0));
        failsWith("null", () -> copy(w, 0, null, 0, 0));
        fails("no arrays", () -> copy("a", 0, "b", 0, 0));
        fails("kinds", () -> copy(w, 0, new float[3], 0, 1));
        fails("kinds", () -> copy(w, 0, new Object[3], 0, 1));
        fails("kinds", () -> copy(new Object[3], 0, w, 0, 1));
        String[] strings = new String[3];
        fails("store", () -> copy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3));
        show("stored", (Object) strings);
        failsWith("fill", () -> Arrays.fill(strings, 1));
        failsWith("fill nothing", () -> Arrays.fill(strings, 1, 1, 1));
        failsWith("fill", () -> Arrays.fill(w, 2, 1, 0));
        failsWith("fill", () -> Arrays.fill(w, -1, 1, 0));
        failsWith("fill", () -> Arrays.fill(w, 0, 4, 0));
        failsWith("fill", () -> Arrays.fill((int[]) null, 0));
        failsWith("copyOf", () -> Arrays.copyOf(strings, -1));
        failsWith("copyOf", () -> Arrays.copyOf(new Object[] {1}, 1, String[].class));
        failsWith("copyOfRange", () -> Arrays.copyOfRange(strings, 4, 5));
        failsWith("copyOfRange", () -> Arrays.copyOfRange(strings, 2, 1));
        failsWith("newInstance", () -> Array.newInstance(String.class, -1));
        show("nulls", Arrays.hashCode((int[]) null), Arrays.equals((int[]) null, null), Arrays.equals(w, null), w);
    }

    /** Young objects that only an old array holds. */
    static void cards() {
        Object[] old = new Object[3000];
        System.gc();
        for (int round = 0; round < 300; round++) {
            copy(new Object[] {new int[] {round}, new int[] {-round}}, 0, old, round * 7, 2);
            copy(new int[][] {{round}}, 0, old, round * 7 + 2, 1);
            Arrays.fill(old, 2200, 2500 + round, new int[] {round});
            mix(new byte[60000].length);
        }
        mix(Arrays.deepHashCode(old));
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            for (int n : LENGTHS) copies(n);
            finish("copies");
            for (int n : LENGTHS) fills(n);
            finish("fills");
            for (int n : LENGTHS) comparisons(n);
            finish("comparisons");
            refusals();
        });
        cards();
        finish("cards");
    }
}
