import static support.Report.*;

import java.util.concurrent.atomic.AtomicInteger;

/** Outcomes that the Java memory model forbids never appear. */
public class MemoryModel {
    static final int TRIALS = 100_000;

    static final class Pair { volatile int x, y; int sawX, sawY; }

    static final class Frozen {
        final int[] values;
        Frozen(int value) { values = new int[] {value, value}; }
    }

    static volatile boolean done;
    static volatile int turn;
    static volatile long wide;
    static int message;
    static Frozen racy = new Frozen(1);

    public static void main(String[] args) throws Exception {
        // Store buffering: without a fence after a volatile store, x86 lets both threads read zero.
        Pair[] pairs = new Pair[TRIALS];
        for (int i = 0; i < TRIALS; i++) pairs[i] = new Pair();
        AtomicInteger arrived = new AtomicInteger();
        Thread other = start(() -> {
            for (int i = 0; i < TRIALS; i++) { meet(arrived, i); Pair p = pairs[i]; p.x = 1; p.sawY = p.y; }
        });
        for (int i = 0; i < TRIALS; i++) { meet(arrived, i); Pair p = pairs[i]; p.y = 1; p.sawX = p.x; }
        other.join();
        int bothZero = 0;
        for (Pair p : pairs) if (p.sawX == 0 && p.sawY == 0) bothZero++;
        show("both read zero", bothZero);

        other = start(() -> {
            for (int i = 1; i <= 300; i++) { while (turn != 0) Thread.yield(); message = i; turn = 1; }
        });
        int stale = 0;
        for (int i = 1; i <= 300; i++) { while (turn != 1) Thread.yield(); if (message != i) stale++; turn = 0; }
        other.join();
        show("stale messages", stale);

        other = start(() -> {
            for (int i = 1; i <= TRIALS; i++) { wide = -(i & 1); racy = new Frozen(i); }
            done = true;
        });
        int torn = 0, unfinished = 0;
        while (!done) {
            long seen = wide;
            if (seen != 0 && seen != -1) torn++;
            int[] values = racy.values;
            if (values[0] == 0 || values[0] != values[1]) unfinished++;
        }
        show("torn longs and unfinished objects", torn, unfinished);

        byte[] neighbours = new byte[4];
        AtomicInteger next = new AtomicInteger();
        inParallel(4, () -> { int mine = next.getAndIncrement(); for (int i = 0; i <= TRIALS; i++) neighbours[mine]++; });
        show("neighbouring bytes", neighbours);
    }

    /** Brings the two threads back in step now and then. */
    static void meet(AtomicInteger arrived, int trial) {
        if (trial % 500 != 0) return;
        arrived.incrementAndGet();
        while (arrived.get() < 2 * (trial / 500 + 1)) Thread.yield();
    }
}
