// options: -Xmx24m -Xss512k
// gc-stress: 50000

import static support.Hot.*;
import static support.Report.*;

/** The stack and the heap run out in hot code, and its handlers see the state that they should. */
public class OptExhaustion {
    static final Object LOCK = new Object();
    static int entered, left;
    static Object sink;

    static final class Pair {
        int count; Object held;
        synchronized int down(int n) { count++; return descend(n - 1); }
    }

    static int descend(int n) {
        if (n == 0) return 0;
        Pair pair = new Pair();
        synchronized (LOCK) {
            entered++;
            try { return pair.down(n) + pair.count; } finally { left++; }
        }
    }

    /** The handler is first entered with hardly any stack left to rebuild frames on. */
    static int deepest(int n, long wide, double real) {
        if (n == 0) return 0;
        Pair pair = new Pair();
        pair.count = n;
        try {
            return viaSmall(n, wide, real);
        } catch (StackOverflowError e) {
            return pair.count == n && wide == -3L * n && real == n ? 1 : 2;
        }
    }

    static int viaSmall(int n, long wide, double real) { return viaSmaller(n - 1, wide + 3, real - 1); }
    static int viaSmaller(int n, long wide, double real) { return deepest(n, wide, real); }

    /** Each frame takes a new branch on its way back, starting from the deepest. */
    static int coldOnReturn(int n) {
        if (n == 0) return 0;
        int below;
        try { below = coldOnReturn(n - 1); } catch (StackOverflowError e) { return -1; }
        return below < 0 ? below : below + 1;
    }

    static long allocate(int length) {
        Pair pair = new Pair();
        long step = 1;
        try {
            synchronized (pair) {
                pair.count = 5;
                step = 2;
                sink = new long[length];
                pair.count = 6;
                step = 3;
            }
        } catch (OutOfMemoryError e) {
            show("too large", step, pair.count, Thread.holdsLock(pair));
        }
        return step + pair.count;
    }

    static boolean fill(int limit) {
        Object[] head = null;
        int made = 0, linked = 0;
        try {
            for (; linked < limit; linked++) {
                Object[] next = new Object[200];
                made++;
                next[0] = head;
                head = next;
            }
        } catch (OutOfMemoryError e) {
            for (; head != null; head = (Object[]) head[0]) made--;
            return made == 0 && linked > 1000;
        }
        return made == linked;
    }

    static int negative(int length) {
        try { return new int[length].length * 0; } catch (NegativeArraySizeException e) { return 1; }
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 2; round++) {
            show("descend", warm(n -> descend(n & 3)));
            failsWith("overflow", () -> descend(-1));
            show("unwound", entered == left, Thread.holdsLock(LOCK));
            show("deepest", warm(n -> deepest(3, -9, 3)), deepest(1 << 28, -3L << 28, 1 << 28));
            show("cold on return", warm(n -> coldOnReturn(3)), coldOnReturn(-1));
            show("allocate", warm(n -> allocate(n & 7)), allocate(100_000_000), allocate(Integer.MAX_VALUE));
            show("fill", warm(n -> fill(n & 1) ? 0 : 1), fill(Integer.MAX_VALUE));
            show("unused array", warm(n -> negative(n & 3)), negative(-1));
        }
    }
}
