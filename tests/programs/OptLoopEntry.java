// gc-stress: 5000

import static support.Report.*;

/** Methods that are called once, so that compiled code takes over in the middle of their loops. */
public class OptLoopEntry {
    static final Object LOCK = new Object();
    static Object sink;

    static final class Counter { long count; }

    static void threeDeep(long seed, double scale, String name) {
        long outer = seed; double middle = -0.0; float inner = 0.5f; byte narrow = 0;
        Counter counter = new Counter(), alias = counter;
        int[] row = null;
        for (int a = 0; a < 12; a++) {
            long before = outer * 31;
            for (int b = 40; b > a; b--) {
                row = new int[b];
                double step = scale * b;
                for (int c = 0; c < 300; c++) {
                    row[c % b] += c ^ a;
                    inner = inner * 0.5f + c;
                    narrow += c;
                    counter.count += row[0];
                }
                middle += step + row[b - 1];
            }
            outer = before + alias.count;
        }
        show(name, outer, middle, inner, narrow, counter == alias, row.length, seed, scale);
    }

    static synchronized void locked(Object other) {
        long sum = 0;
        Counter local = new Counter();
        synchronized (LOCK) {
            for (int a = 0; a < 6; a++) {
                synchronized (local) {
                    synchronized (other) {
                        for (int b = 0; b < 20_000; b++) {
                            sum += a * b;
                            if (a == 4 && b == 19_000) { System.gc(); local.notify(); other.notify(); LOCK.notify(); }
                        }
                    }
                    local.count += sum;
                }
            }
        }
        show("locked", local.count, Thread.holdsLock(LOCK), Thread.holdsLock(local), Thread.holdsLock(other), Thread.holdsLock(OptLoopEntry.class));
    }

    static void throwsOut(int[] array) {
        int k = 0; long sum = 0; double last = 0;
        try {
            synchronized (array) {
                try {
                    for (; ; k++) { sum += k; last = k / 8.0; array[k] = k; }
                } finally {
                    sum = -sum;
                }
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            show("thrown out", k, sum, last, array[k - 1], Thread.holdsLock(array), e.getMessage());
        }
    }

    static void inHandler() {
        long sum = 0;
        try {
            try {
                throw new IllegalStateException("pending");
            } finally {
                for (int k = 0; k < 100_000; k++) { sum += k; if (k % 1000 == 0) sink = new int[k / 1000]; }
            }
        } catch (IllegalStateException e) {
            for (int k = 0; k < 100_000; k++) {
                try { sum += 1000 / (k % 25_000 - 24_999); } catch (ArithmeticException inner) { sum ^= k; }
            }
            show("in a handler", sum, e.getMessage());
        }
    }

    /** The same registers hold other types in each loop, and what follows each loop has never run. */
    static void inSequence() {
        long total = 0;
        { double d = 1; for (int k = 0; k < 60_000; k++) d = d * 0.999 + k; total += (long) d; }
        { Object o = "a"; for (long k = 0; k < 60_000; k++) o = k % 3 == 0 ? o : k % 3 == 1 ? LOCK : null; total += o == null ? 1 : 2; }
        { long l = 3; int k = 60_000; do l = l * 7 + k; while (--k > 0); total ^= l; }
        { Object o = null; for (int k = 0; k < 60_000; k++) if (k == 59_990) o = new int[4]; total += ((int[]) o).length; }
        show("in sequence", total);
    }

    /** What holds on entry to the loop need not hold later. */
    static void changing(Number number, int[] array) {
        long sum = 0;
        outer:
        for (int a = 0; ; a++) {
            for (int b = 0; b < array.length; b++) {
                sum += number.intValue() + array[b];
                if (a == 300 && b == 7) { array = new int[] {1, 2, 3}; continue outer; }
                if (a == 200 && b == 9) number = 2.5;
                if (a == 400) break outer;
            }
        }
        show("changing", sum);
    }

    static long recursive(int depth) {
        long sum = depth;
        for (int k = 0; k < 30_000; k++) sum += k == 20_000 && depth > 0 ? recursive(depth - 1) : k & depth;
        return sum;
    }

    static void nearOverflow() {
        int turns = 0, k = Integer.MAX_VALUE - 70_000;
        for (; k > 0; k += 3) turns++;
        int down = Integer.MIN_VALUE + 70_000;
        for (; down >= Integer.MIN_VALUE; down--) if (++turns == 100_000) break;
        show("overflow", turns, k, down);
    }

    final long built;

    OptLoopEntry() {
        long sum = 0;
        for (int k = 0; k < 80_000; k++) sum += k;
        built = sum;
    }

    public static void main(String[] args) {
        threeDeep(Long.MIN_VALUE + 5, 0.1, "three deep");
        locked(new Object());
        throwsOut(new int[90_000]);
        inHandler();
        inSequence();
        changing(7, new int[300]);
        show("recursive", recursive(4));
        nearOverflow();
        show("constructor", new OptLoopEntry().built);
    }
}
