// gc-stress: 10000

import static support.Hot.*;
import static support.Report.*;

/** A path first taken after warm-up finds the locks, objects and inlined frames that an optimiser may have removed. */
public class OptDeoptimisation {
    static class Box {
        int i; long l; double d; float f; byte b; char c; boolean z;
        Box next;
        Box(int i) { this.i = i; l = i * 0x100000001L; d = -0.0 * i; f = i / 4f; b = (byte) (i + 128); c = (char) ~i; z = i < 0; }
        synchronized int locked(Box other, boolean rare) { return other.inner(this, rare) + i++; }
        synchronized int inner(Box outer, boolean rare) {
            synchronized (outer) {
                if (rare) show("three locks", Thread.holdsLock(this), Thread.holdsLock(outer), this, outer);
                return i++;
            }
        }
        @Override public String toString() { return i + " " + l + " " + d + " " + f + " " + b + " " + (int) c + " " + z; }
    }

    static final Object SHARED = new Object();
    static Box kept;
    static Object boxed;

    static int nestedLocks(int n, boolean rare) {
        Box a = new Box(n), b = new Box(n + 1);
        int result = a.locked(b, rare);
        if (rare) show("released", Thread.holdsLock(a), Thread.holdsLock(b));
        return result + a.i + b.i;
    }

    static int waits(int n, boolean rare) throws InterruptedException {
        Box box = new Box(n);
        synchronized (box) {
            synchronized (box) {
                if (rare) handOver(box);
                box.i++;
            }
            if (rare) show("outer lock", Thread.holdsLock(box));
        }
        if (rare) failsWith("unlocked", () -> kept.notify());
        return box.i;
    }

    static void handOver(Box box) throws InterruptedException {
        kept = box;
        Thread other = start(() -> { synchronized (kept) { kept.i = 700; kept.notifyAll(); } });
        while (box.i != 700) box.wait();
        other.join();
    }

    static int contended(int n, boolean rare) throws InterruptedException {
        Thread other = null;
        synchronized (SHARED) {
            if (rare) awaitState(other = start(() -> { synchronized (SHARED) { show("second in"); } }), Thread.State.BLOCKED);
            n *= 3;
        }
        if (other != null) other.join();
        return n;
    }

    static synchronized int divide(Box box, int by) { synchronized (box) { box.i++; return box.i / by; } }

    static int unwinds(int n, int by) {
        Box box = new Box(n);
        try {
            synchronized (SHARED) { return divide(box, by); }
        } catch (ArithmeticException e) {
            show("unwound", box, Thread.holdsLock(box), Thread.holdsLock(SHARED), Thread.holdsLock(OptDeoptimisation.class));
            return -1;
        }
    }

    static int cyclic(int n, boolean rare) {
        Box a = new Box(n), b = new Box(-n), alias = a;
        a.next = b;
        b.next = a;
        Object[] both = {a, b, null};
        both[2] = both;
        if (rare) {
            System.gc();
            show("cycle", a.next.next == alias, both[0] == a, both[1] == a.next, both[2] == both, a, b);
            kept = b;
        }
        alias.i += 5;
        return a.next.next.i + (rare ? kept.next.i : 0);
    }

    static int poke(Box box, boolean rare) {
        if (rare) kept = box;
        return ++box.i;
    }

    /** One object is in two frames when they are rebuilt. */
    static int sharedByFrames(int n, boolean rare) {
        Box box = new Box(n);
        int result = box.i + poke(box, rare);
        box.l--;
        if (rare) show("one object", kept == box, kept);
        return result + box.i;
    }

    static long arrays(int n, int index) {
        byte[] bytes = {(byte) n, -1}; char[] chars = {(char) -n, 1}; short[] shorts = {(short) (n << 9), 2};
        long[] longs = {n, Long.MIN_VALUE}; float[] floats = {-0f, n}; double[] doubles = {Double.NaN, n};
        boolean[] flags = new boolean[2];
        flags[1] = n > 3;
        int[][] nested = {{n}, {}};
        bytes[0] += 200;
        if (index > 0) show("arrays", bytes, chars[0] + chars[1], shorts, longs, floats, doubles, flags, nested);
        return bytes[index] + chars[0] + shorts[0] + longs[0] + nested[0][0];
    }

    static int boxes(int n, boolean rare) {
        Integer small = n & 127, large = n | 1024, same = large;
        Long wide = (long) (n & 63); Character letter = (char) (n & 127); Boolean flag = n > 0; Byte tiny = (byte) n;
        if (rare) {
            boxed = large;
            show("boxes", small == Integer.valueOf(n & 127), wide == Long.valueOf(n & 63), letter == Character.valueOf((char) (n & 127)),
                flag == Boolean.TRUE, tiny == Byte.valueOf((byte) n), boxed == same);
        }
        return small + same + letter + tiny + wide.intValue();
    }

    static long carried(int n, int stop) {
        Box last = new Box(0), total = new Box(n);
        for (int k = 0; k < 5; k++) {
            Box next = new Box(last.i + k);
            total.l += next.i;
            if (k == stop) show("in a loop", last, next, total, last == next);
            last = next;
        }
        return total.l + last.i;
    }

    static int merged(int n, boolean rare) {
        Box a = new Box(n), b = new Box(7), either = (n & 1) == 0 ? a : b;
        either.i += 10;
        if (rare) show("merged", either == a, either == b, a.i, b.i);
        return a.i - b.i;
    }

    static final class Half {
        final int first, second;
        Half(int n, boolean rare) {
            first = n;
            if (rare) show("half built", first, second());
            second = n + 1;
        }
        int second() { return second; }
    }

    static int hashed(int n, boolean rare) {
        Box box = new Box(n);
        synchronized (box) {
            int hash = rare ? box.hashCode() : 0;
            if (rare) System.gc();
            return rare && hash != System.identityHashCode(box) ? -1 : box.i;
        }
    }

    public static void main(String[] args) throws Throwable {
        show("nested locks", warm(n -> nestedLocks(n, false)), nestedLocks(9, true));
        show("waits", warm(n -> waits(n, false)), waits(9, true));
        show("contended", warm(n -> contended(n, false)), contended(9, true));
        show("unwinds", warm(n -> unwinds(n, 3)), unwinds(9, 0));
        show("cyclic", warm(n -> cyclic(n, false)), cyclic(9, true));
        show("shared by frames", warm(n -> sharedByFrames(n, false)), sharedByFrames(9, true));
        show("arrays", warm(n -> arrays(n, 0)), arrays(99, 1));
        show("boxes", warm(n -> boxes(n, false)), boxes(99, true));
        show("carried", warm(n -> carried(n, -1)), carried(9, 3));
        show("merged", warm(n -> merged(n, false)), merged(8, true), merged(9, true));
        show("constructor", warm(n -> new Half(n, n == TURNS - 1).second));
        show("hashed", warm(n -> hashed(n, false)), hashed(9, true));
    }
}
