// gc-stress: 50000

import static support.Report.*;

import java.util.Arrays;

/** Library methods that a compiler replaces with instructions, and division by constants, at their edges. */
public class OptIntrinsics {
    static final long[] LONGS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 63, 64, 255, 0x8000, 46341, Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE,
        Integer.MIN_VALUE + 1, 0xffffffffL, 1L << 32, 3037000500L, 0x0123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };
    static final double[] DOUBLES = {
        0.0, -0.0, 0.5, -0.5, 0.49999999999999994, 0.49999997f, 1, -1, 1.5, 2.5, -2.5, 0.1, 8388609, 4503599627370497.0, 2147483647.5, -2147483649.0,
        0x1p63, -0x1p63, Double.MIN_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN,
    };

    interface OnLongs { long of(long a, long b); }
    interface OnInts { long of(int a, int b); }
    interface OnDoubles { double of(double a, double b); }
    interface OnFloats { double of(float a, float b); }

    /** Every pass must give the same sum: the first is mostly interpreted, and the last compiled. */
    static void pairs(String label, int count, OnInts operation) throws InterruptedException {
        long last = 0;
        for (int pass = 0; pass < 9; pass++) {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                for (int j = 0; j < count; j++) {
                    try { sum = mix(sum, operation.of(i, j)); } catch (ArithmeticException | IndexOutOfBoundsException e) { sum++; }
                }
            }
            if (pass == 0 || sum != last) show(label, sum);
            last = sum;
            if (pass == 7) Thread.sleep(2);
        }
    }

    static long mix(long sum, long value) { return ((sum ^ value) * 0x9e3779b97f4a7c15L >> 1) + sum + value; }
    static long mix(long a, long b, long c, long d) { return mix(mix(mix(mix(1, a), b), c), d); }
    static long bits(double value) { return Double.doubleToLongBits(value); }
    static double all(double a, double b, double c, double d) { return mix(bits(a), bits(b), bits(c), bits(d)) >> 12; }

    static void longs(String label, OnLongs f) throws Exception { pairs("long " + label, LONGS.length, (i, j) -> f.of(LONGS[i], LONGS[j])); }
    static void ints(String label, OnInts f) throws Exception { pairs("int " + label, LONGS.length, (i, j) -> f.of((int) LONGS[i], (int) LONGS[j])); }
    static void doubles(String label, OnDoubles f) throws Exception { pairs("double " + label, DOUBLES.length, (i, j) -> bits(f.of(DOUBLES[i], DOUBLES[j]))); }
    static void floats(String label, OnFloats f) throws Exception { pairs("float " + label, DOUBLES.length, (i, j) -> bits(f.of((float) DOUBLES[i], (float) DOUBLES[j]))); }

    public static void main(String[] args) throws Exception {
        ints("counts", (a, b) -> mix(Integer.bitCount(a), Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a), Integer.signum(a)));
        longs("counts", (a, b) -> mix(Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.signum(a)));
        ints("bits", (a, b) -> mix(Integer.reverse(a), Integer.reverseBytes(a), Integer.highestOneBit(a), Integer.lowestOneBit(a)));
        longs("bits", (a, b) -> mix(Long.reverse(a), Long.reverseBytes(a), Long.highestOneBit(a), Long.lowestOneBit(a)));
        ints("turns", (a, b) -> mix(Integer.rotateLeft(a, b), Integer.rotateRight(a, b), Short.reverseBytes((short) a), Character.reverseBytes((char) a)));
        longs("turns", (a, b) -> mix(Long.rotateLeft(a, (int) b), Long.rotateRight(a, (int) b), Math.multiplyHigh(a, b), Math.multiplyFull((int) a, (int) b)));
        ints("order", (a, b) -> mix(Math.min(a, b), Math.max(a, b), Math.abs(a), Integer.compare(a, b) * 3 + Integer.compareUnsigned(a, b)));
        longs("order", (a, b) -> mix(Math.min(a, b), Math.max(a, b), Math.abs(a), Long.compare(a, b) * 3 + Long.compareUnsigned(a, b)));
        ints("division", (a, b) -> mix(Math.floorDiv(a, b), Math.floorMod(a, b), Integer.divideUnsigned(a, b), Integer.remainderUnsigned(a, b)) + a / b + a % b);
        longs("division", (a, b) -> mix(Math.floorDiv(a, b), Math.floorMod(a, b), Long.divideUnsigned(a, b), Long.remainderUnsigned(a, b)) + a / b + a % b);
        ints("by constants", (a, b) -> mix(mix((a += b) / 3, a / -7, a / 8, a / -1), mix(a % 10, a % -16, a % -1, a % 641),
            mix(a / Integer.MIN_VALUE, a % Integer.MIN_VALUE, a / Integer.MAX_VALUE, a / -2), a % 2));
        longs("by constants", (a, b) -> mix(mix((a += b) / 3, a / -7, a / 8, a / -1), mix(a % 10, a % -16, a % -1, a % 1000000007),
            mix(a / Long.MIN_VALUE, a % Long.MIN_VALUE, a / Long.MAX_VALUE, a / (1L << 32)), a % (1L << 32)));
        ints("add exactly", (a, b) -> Math.addExact(a, b));
        longs("add exactly", (a, b) -> Math.addExact(a, b));
        ints("subtract exactly", (a, b) -> Math.subtractExact(a, b));
        longs("subtract exactly", (a, b) -> Math.subtractExact(a, b));
        ints("multiply exactly", (a, b) -> (b & 1) == 0 && b != 2 ? a : Math.multiplyExact(a, b));
        longs("multiply exactly", (a, b) -> (b & 1) == 0 && b != 2 ? a : Math.multiplyExact(a, b));
        ints("step exactly", (a, b) -> b == 0 ? Math.negateExact(a) : b == 1 ? Math.incrementExact(a) : b == 2 ? Math.absExact(a) : Math.decrementExact(a));
        longs("step exactly", (a, b) -> b == 0 ? Math.negateExact(a) : b == 1 ? Math.incrementExact(a) : b == 2 ? Math.toIntExact(a) : Math.decrementExact(a));
        ints("index", (a, b) -> a >= 0 && a < b || a == b || a == -1 ? java.util.Objects.checkIndex(a, b) : 0);

        doubles("order", (a, b) -> all(Math.min(a, b), Math.max(a, b), Math.abs(a), Double.compare(a, b)));
        floats("order", (a, b) -> all(Math.min(a, b), Math.max(a, b), Math.abs(a), Float.compare(a, b)));
        doubles("rounding", (a, b) -> all(Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a) % 1000003));
        floats("rounding", (a, b) -> all(Math.round(a), Math.signum(a), (float) Math.sqrt(a), a % b));
        doubles("signs", (a, b) -> all(Math.sqrt(a), Math.signum(a), b != b ? 0 : Math.copySign(a, b), a % b));
        floats("signs", (a, b) -> all(b != b ? 0 : Math.copySign(a, b), 0 - a, a + 0, a * 0));
        doubles("fused", (a, b) -> all(b == 0.1 ? Math.fma(a > 1e20 || a < 1e-20 ? 0 : a, b, -a * b) : 0, a * b - a, a / 2, a / 10));
        doubles("conversions", (a, b) -> mix((int) a, (long) a, (char) a + (byte) a, Float.floatToIntBits((float) a)) >> 12);
        floats("conversions", (a, b) -> mix((int) a, (long) a, (short) a, Float.isInfinite(a) ? 1 : Float.isNaN(a) ? 2 : Float.isFinite(b) ? 3 : 4) >> 12);
        longs("conversions", (a, b) -> mix(bits((float) (a + b)), bits(a + b), bits(Double.longBitsToDouble(a)), Float.floatToIntBits(Float.intBitsToFloat((int) a))));
        doubles("exact powers", (a, b) -> all(Math.pow(a, 0), Math.pow(a, 1), Math.pow(a, 2), a <= 0 || a == 1 ? Math.pow(a, 0.5) : 0));

        String latin = "abcdefghijklmnopqrstuvwxyz\u00e9abcdefghijklmnopqrstuvwxyz\u00ffabcdefghijklmnopqrstuvwxyz", wide = latin.replace('q', '\u0171');
        pairs("strings", 18, (i, j) -> {
            String a = (i % 3 == 0 ? wide : latin).substring(0, i * 4), b = (j % 4 == 0 ? wide : latin).substring(j % 2 * 27, j % 2 * 27 + j * 3);
            return mix(a.compareTo(b), a.indexOf(b) + (a.equals(b) ? 1000 : 0), a.hashCode(), a.indexOf(wide.charAt(j + 10), j - 1));
        });
        byte[] source = latin.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
        pairs("arrays", 18, (i, j) -> {
            byte[] copy = Arrays.copyOf(source, 4 * i + 3);
            System.arraycopy(copy, j % 3, copy, i % 3, Math.min(4 * j, 4 * i + 1));
            Arrays.fill(copy, Math.min(i, j), i, (byte) -j);
            return mix(Arrays.hashCode(copy), Arrays.mismatch(copy, source), Arrays.equals(copy, copy.clone()) ? 1 : 0, Arrays.compare(copy, source));
        });
    }
}
