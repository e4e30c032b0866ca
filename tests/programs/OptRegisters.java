// gc-stress: 5000

import static support.Hot.*;
import static support.Report.*;

/** More values are live than there are registers, across calls, allocations, handlers and loops that exchange them. */
public class OptRegisters {
    record Cell(int value) {}

    static Object sink;

    /** Too deep to be inlined. */
    static int far(int n, int depth) {
        if (n % 97 == 96 && depth == 0) throw new IllegalStateException();
        return depth == 0 ? n : far(n, depth - 1) + 1;
    }

    static long rotation(int n) {
        int a = n, b = n ^ 5, c = n * 3, d = -n, e = n >> 1;
        long f = n, g = ~f, h = f << 33, i = 7, j = f * f;
        double k = n, l = 0.5, m = -k;
        float o = n, p = 3;
        Cell q = new Cell(1), r = new Cell(2), s = new Cell(n), t = null;
        for (int turn = n % 7; turn >= 0; turn--) {
            int first = a;
            a = b; b = c; c = d; d = e; e = first + a / (turn + 1) + (b << c) + Integer.rotateLeft(d, a);
            long second = f;
            f = g; g = h; h = i; i = j; j = second % (turn - 9) + (g >>> a) + Math.multiplyHigh(h, i);
            double third = k;
            k = l; l = m; m = third + (int) p + Math.min(l, k);
            float fourth = o;
            o = p; p = fourth % 5 + 1;
            Cell fifth = q;
            q = r; r = s; s = t; t = turn == 3 ? new Cell(e) : fifth;
            sink = t;
        }
        long cells = 0;
        for (Cell cell : new Cell[] {q, r, s, t}) cells = cells * 31 + (cell == null ? -1 : cell.value);
        return a + 2L * b + 3L * c + 5L * d + 7L * e + f - g + 3 * h ^ i + j + (long) (k + 2 * l + 3 * m + o - p) + cells;
    }

    static long handler(int n, long x, double y, float z, Cell first, int[] second, long u, double v, Cell third) {
        int a = n + 1, b = n * n, c = n ^ 0x55, d = n - 9, e = n << 3, f = n % 13;
        for (int turn = 0; turn < 3; turn++) {
            try {
                a += far(n + turn, 5);
                second = new int[] {second[0] + b, c};
                x += a;
            } catch (IllegalStateException thrown) {
                third = new Cell(third.value + d);
                y -= e;
            }
        }
        return a + b + c + d + e + f + x + u + (long) (y * z + v) + first.value + second[0] + third.value;
    }

    static long edges(int n) {
        double[] all = {Double.NaN, -0.0, 0.0, 1e30, -1e30, Integer.MIN_VALUE, Long.MIN_VALUE, 2.5, -7.75};
        double x = all[n % 9], y = all[n / 9 % 9];
        long least = Long.MIN_VALUE + n % 2, divisor = n % 3 == 0 ? -1 : n % 1000 + 1;
        return (int) x + 3 * (long) y + (long) (float) x + least / divisor + least % divisor
                + (int) (least >> 32) / (int) divisor + Long.numberOfLeadingZeros(n % 5) + Integer.numberOfTrailingZeros(n % 4)
                + Double.doubleToLongBits(Math.max(x, y)) + Double.doubleToLongBits(x % y) * 5 + Double.compare(x, y)
                + (x < y ? 1 : 0) + (x >= y ? 2 : 0) + (x == y ? 4 : 0);
    }

    /** The upper half of `packed` must not reach the address. */
    static int lowHalf(int[] from, long packed, int other, double x, double y) {
        int low = (int) (packed + 1);
        return from[x == y ? low : other];
    }

    public static void main(String[] args) throws Throwable {
        show("rotation", warm(n -> rotation(n)));
        show("handler", warm(n -> handler(n, -n, n / 3.0, 1.5f, new Cell(n), new int[] {n}, 1L << 40, 0.25, new Cell(-n))));
        show("edges", warm(n -> edges(n)));
        int[] digits = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        show("low half", warm(n -> lowHalf(digits, 0x12345678L << 32 | n & 7, n >> 3 & 7, n & 1, 1)));
    }
}
