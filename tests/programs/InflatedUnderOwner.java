import static support.Report.*;

import java.util.concurrent.atomic.AtomicInteger;

/** Other threads hash and contend for new objects while their owner enters and leaves them as fast as it can. */
public class InflatedUnderOwner {
    static final class Counter {
        int count;

        synchronized void add(int depth) {
            if (depth == 0) count++; else add(depth - 1);
        }
    }

    public static void main(String[] args) throws Throwable {
        Counter[] counters = new Counter[1500];
        int[] hashes = new int[counters.length], owned = new int[counters.length];
        for (int i = 0; i < counters.length; i++) counters[i] = new Counter();
        AtomicInteger turn = new AtomicInteger(), reached = new AtomicInteger(-1);
        Thread owner = start(() -> {
            for (int i; (i = turn.get()) < counters.length; reached.lazySet(i)) {
                for (int n = 0; n < 20; n++) counters[i].add(i & 3);
                owned[i] += 20;
            }
        });
        // Where the two share a processor each turn takes a time slice, so the later ones do not wait.
        long deadline = System.nanoTime() + 1_000_000_000;
        for (int i = 0; i < counters.length; i = turn.incrementAndGet()) {
            while (reached.get() < i && System.nanoTime() < deadline) Thread.onSpinWait();
            if (i % 8 == 0) counters[i].add(0);
            hashes[i] = counters[i].hashCode();
            if (i % 8 != 0) counters[i].add(0);
        }
        owner.join();
        System.gc();
        int changed = 0, miscounted = 0;
        for (int i = 0; i < counters.length; i++) {
            synchronized (counters[i]) {
                if (counters[i].hashCode() != hashes[i]) changed++;
                if (counters[i].count != owned[i] + 1) miscounted++;
            }
        }
        show("changed hashes, wrong counts", changed, miscounted);

        // Each waits for the other to come out of its lock's code, and so may a thread that collects.
        Object[][] pairs = new Object[300][];
        for (int i = 0; i < pairs.length; i++) pairs[i] = new Object[] {new Object(), new Object()};
        int[][] seen = new int[pairs.length][2];
        AtomicInteger sides = new AtomicInteger(), arrived = new AtomicInteger();
        inParallel(2, () -> {
            int side = sides.getAndIncrement();
            for (int i = 0; i < pairs.length; i++) {
                synchronized (pairs[i][side]) {
                    for (arrived.incrementAndGet(); arrived.get() < 2 * i + 2;) Thread.yield();
                    if (side == 0 && i % 100 == 0) System.gc();
                    seen[i][1 - side] = pairs[i][1 - side].hashCode();
                }
            }
        });
        changed = 0;
        for (int i = 0; i < pairs.length; i++) {
            if (seen[i][0] != pairs[i][0].hashCode() || seen[i][1] != pairs[i][1].hashCode()) changed++;
        }
        show("changed hashes of each other's locks", changed);
    }
}
