// gc-stress: 5000

import static support.Hot.*;
import static support.Report.*;

/** Optimised code meets what it has bet against, at the places where its state is hardest to hand back. */
public class OptSurprises {
    static final int LONG = 120_000;

    interface Shape { int corners(); }
    static final class Square implements Shape { public int corners() { return 4; } }
    static final class Star implements Shape { public int corners() { return 10; } }
    static final class Arrow implements Shape { public int corners() { return 7; } }
    static final class Tally { int count; long sum; }

    static final Shape[] SHAPES = {new Square(), new Star(), new Arrow()};

    static int corners(Shape shape) { return shape.corners(); }

    static int asInt() { int sum = 0; for (int n = 0; n < LONG; n++) sum += n * n; return sum; }
    static long asLong() { long sum = 1L << 40; for (int n = 0; n < LONG; n++) sum += (long) n * n; return sum; }
    static float asFloat() { float sum = 0; for (int n = 0; n < LONG; n++) sum = sum / 2 + n; return sum; }
    static double asDouble() { double sum = 0; for (int n = 0; n < LONG; n++) sum += n / 8.0; return sum; }

    static long missInLoop() {
        long sum = 0;
        for (int n = 0; n < LONG; n++) sum += SHAPES[n / (LONG - 10) * 2].corners();
        return sum;
    }

    static int spin(int turns) {
        int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
        for (int n = 0; n < turns; n++) { a += f; b ^= a; c += b; d ^= c; e += d; f ^= e + n; }
        return f;
    }

    /** Has more values alive across the call than there are registers to keep them in. */
    static long aroundSpin(long seed, int turns) {
        long a = seed * 3, b = seed * 5, c = seed * 7, d = seed * 11, e = seed * 13, f = seed * 17;
        double g = seed / 4.0;
        Shape shape = SHAPES[(int) seed & 1];
        int spun = spin(turns);
        return spun + (a ^ b) * (c ^ d) + (e ^ f) + (long) g + shape.corners();
    }

    static long localThenLoop(Shape shape, int turns) {
        Tally tally = new Tally();
        tally.count = 3;
        tally.sum = shape.corners();
        for (int n = 0; n < turns; n++) tally.sum += tally.count++;
        return tally.sum + tally.count;
    }

    static int first(int[] array) { return array[0] + array[3]; }

    static int firstOrNone(int[] array) {
        try { return first(array); } catch (ArrayIndexOutOfBoundsException e) { return -1; }
    }

    static String made(Shape shape, char[] letters) { return new String(letters, 0, shape.corners()); }

    /** Only the interpreter, after a failed check, reads `last` and `doubled`. */
    static long onlyForTheHandler(int[] array, int count) {
        int last = -1;
        long doubled = 0;
        try {
            for (int n = 0; n < count; n++) { last = 3 * n + 1; doubled += 2 * n; array[n] = n; }
            return 0;
        } catch (ArrayIndexOutOfBoundsException e) {
            return doubled * 1000 + last;
        }
    }

    public static void main(String[] args) throws Throwable {
        show("a third receiver", warm(n -> corners(SHAPES[n & 1])), corners(SHAPES[2]), corners(SHAPES[0]));
        show("results of running loops", asInt(), asLong(), asFloat(), asDouble());
        show("a miss in a running loop", missInLoop());
        show("the caller's values", warm(n -> aroundSpin(n, 0)), aroundSpin(1234567, 10 * LONG));
        show("a local object, then a loop", warm(n -> localThenLoop(SHAPES[0], 0)), localThenLoop(SHAPES[2], LONG));
        int[] four = {1, 2, 3, 4}, none = {}, twenty = new int[20];
        show("the first instruction", warm(n -> firstOrNone(four)), warm(n -> firstOrNone(none)), firstOrNone(four));
        char[] letters = "abcdefghijkl".toCharArray();
        show("a new string", warm(n -> made(SHAPES[0], letters).length()), made(SHAPES[1], letters));
        show("values for a guard", warm(n -> onlyForTheHandler(twenty, 20)), onlyForTheHandler(twenty, 30));
    }
}
