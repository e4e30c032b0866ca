// gc-stress: 5000

import static support.Report.*;

/** Methods that are called once and get hot in a loop, with every kind of state live. */
public class LongLoops {
    static String allTypes(long start, double scale, String label) {
        byte b = 0; char c = 0; short s = 0; float f = 0; boolean flip = false;
        int[] counts = new int[4];
        Object last = null;
        for (int i = 0; i < 300_000; i++) {
            b += 3; c -= 7; s ^= i; f += 0.25f; flip = !flip;
            start = start * 6364136223846793005L + 1;
            scale += 0.5;
            counts[i & 3] += i;
            if (i % 1000 == 0) last = new int[] {i};
        }
        return label + b + " " + (int) c + " " + s + " " + f + flip + start + " " + scale + " " + counts[3] + " " + ((int[]) last)[0];
    }

    static long nested() {
        long sum = 0;
        outer:
        for (int i = 0; ; i++) {
            for (int j = 0; j < 500; j++) {
                if (j > i) continue outer;
                if (i == 800) break outer;
                int k = 0;
                do sum += i ^ j; while (++k < 2);
            }
        }
        return sum;
    }

    static synchronized String holdingLocks(Object lock) {
        int sum = 0;
        synchronized (lock) {
            for (int i = 0; i < 200_000; i++) sum += i % 7;
            lock.notify();
        }
        return sum + " " + Thread.holdsLock(lock) + " " + Thread.holdsLock(LongLoops.class);
    }

    static String leftByException(int[] array) {
        int i = 0;
        long sum = 0;
        try {
            while (true) sum += array[i++] + i;
        } catch (ArrayIndexOutOfBoundsException e) {
            for (int j = 0; j < 200_000; j++) sum ^= j * 3L;
            return i + " " + sum + " " + e.getStackTrace()[0] + " " + e.getStackTrace().length;
        }
    }

    /** In a class file the loop runs with values on the operand stack. */
    static long insideAnExpression(long a, int n) {
        return a * 3 + switch (n) {
            case 0 -> 0;
            default -> {
                int sum = 0;
                for (int i = 0; i < n; i++) sum += i;
                yield sum;
            }
        };
    }

    static int upToOverflow() {
        int turns = 0;
        for (int i = Integer.MAX_VALUE - 200_000; i > 0; i++) turns++;
        return turns;
    }

    public static void main(String[] args) {
        show("all types", allTypes(1, 2, "state "));
        show("nested", nested());
        show("locks", holdingLocks(new Object()), Thread.holdsLock(LongLoops.class));
        show("exception", leftByException(new int[200_000]));
        show("expression", insideAnExpression(1L << 40, 200_000));
        show("overflow", upToOverflow());
    }
}
