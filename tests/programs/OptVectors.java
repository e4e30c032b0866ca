// gc-stress: 5000

import java.util.Arrays;
import java.util.Random;

/** Loops that can run in the lanes of vectors, and look-alikes that cannot: at every length, and on arrays that are one. */
public class OptVectors {
    static final int SIZE = 150;

    static class Data {
        final byte[] b = new byte[SIZE];
        final char[] c = new char[SIZE];
        final short[] s = new short[SIZE];
        final int[] i = new int[SIZE];
        final long[] l = new long[SIZE];
        final float[] f = new float[SIZE];
        final double[] d = new double[SIZE];

        Data(Random random) {
            for (int at = 0; at < SIZE; at++) {
                long bits = l[at] = random.nextLong();
                b[at] = (byte) bits;
                c[at] = (char) bits;
                s[at] = (short) (bits >> 8);
                i[at] = (int) (bits >> 16);
                f[at] = (float) (d[at] = at % 37 == 5 ? -0.0 : random.nextGaussian());
            }
        }

        long sum() {
            int[] hashes = {
                Arrays.hashCode(b), Arrays.hashCode(c), Arrays.hashCode(s), Arrays.hashCode(i),
                Arrays.hashCode(l), Arrays.hashCode(f), Arrays.hashCode(d),
            };
            return Arrays.hashCode(hashes);
        }
    }

    interface Loop { long run(Data x, Data y, int from, int to); }

    static long mix(long sum, long value) { return sum * 1_000_003 + value; }

    static void check(String label, Loop loop) throws InterruptedException {
        Random random = new Random(7);
        Data x = new Data(random), y = new Data(random);
        long sum = 0;
        for (int turn = 0; turn < 600; turn++) sum = mix(sum, loop.run(x, y, 1, SIZE - 9));
        Thread.sleep(10);
        x = new Data(random);
        y = new Data(random);
        for (int length = 0; length < 70; length++) {
            sum = mix(sum, loop.run(x, length % 3 == 0 ? x : y, 1 + length % 5, length));
            sum = mix(sum, x.sum());
        }
        try { loop.run(x, y, 1, SIZE + 1); } catch (IndexOutOfBoundsException e) { sum++; }
        System.out.println(label + ": " + mix(sum, x.sum()));
    }

    public static void main(String[] args) throws InterruptedException {
        check("bytes", (x, y, from, to) -> {
            byte[] a = x.b, b = y.b;
            for (int i = from; i < to; i++) a[i] = (byte) ((a[i] << 3) - (b[i] & 0xff) ^ to);
            return 0;
        });
        check("bytes shifted down", (x, y, from, to) -> {
            byte[] a = x.b, b = y.b;
            for (int i = from; i < to; i++) a[i] = (byte) (a[i] + b[i] >> 1);
            return 0;
        });
        check("chars and shorts", (x, y, from, to) -> {
            char[] a = x.c;
            short[] b = y.s;
            for (int i = from; i < to; i++) a[i] = (char) (a[i] * b[i] + 70_001 | 1);
            return 0;
        });
        check("ints", (x, y, from, to) -> {
            int[] a = x.i, b = y.i;
            for (int i = from; i < to; i++) a[i] += Math.min(b[i] * 3, a[i] >> 2) - Math.max(-b[i], from) + (a[i] >>> 7);
            return 0;
        });
        check("ints from before", (x, y, from, to) -> {
            int[] a = x.i, b = y.i;
            for (int i = from; i < to; i++) a[i] = b[i - 1] + 1;
            return 0;
        });
        check("ints at a distance", (x, y, from, to) -> {
            int[] a = x.i, b = y.i;
            for (int i = 0; i < to; i++) a[i + from] ^= b[i];
            return 0;
        });
        check("running sums", (x, y, from, to) -> {
            int[] a = x.i;
            int sum = 0;
            for (int i = from; i < to; i++) a[i] = sum += a[i];
            return sum;
        });
        check("gathered ints", (x, y, from, to) -> {
            int[] a = x.i, b = y.i;
            int sum = from, least = to << 20, bits = -to, parity = to;
            for (int i = from; i < to; i++) {
                sum = sum + a[i] * b[i] + 5;
                least = Math.min(least, a[i]);
                bits &= a[i] | b[i] | 0x7777;
                parity ^= b[i];
            }
            return mix(mix(sum, least), mix(bits, parity));
        });
        check("longs", (x, y, from, to) -> {
            long[] a = x.l, b = y.l;
            long sum = to;
            for (int i = from; i < to; i++) sum += a[i] = (a[i] >> 9) + (b[i] << 33) + (b[i] >>> 50);
            return sum;
        });
        check("floats", (x, y, from, to) -> {
            float[] a = x.f, b = y.f;
            for (int i = from; i < to; i++) a[i] = -Math.abs(b[i + 1] - b[i - 1]) / 3 + a[i] * 0.5f;
            return 0;
        });
        check("doubles", (x, y, from, to) -> {
            double[] a = x.d, b = y.d;
            for (int i = from; i < to; i++) a[i] = Math.sqrt(b[i]) - a[i] / 7;
            return 0;
        });
        check("a sum of doubles", (x, y, from, to) -> {
            double[] a = x.d;
            double sum = 0;
            for (int i = from; i < to; i++) sum += a[i];
            return Double.doubleToLongBits(sum);
        });
    }
}
