import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** What old objects and idle threads add to a minor collection in which next to nothing survives. */
public class MinorCollections {
    private static final long NANOS = 1_500_000_000;
    static volatile Object garbage, ballast;

    static long[] countAndMillis() {
        long[] sums = new long[2];
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            sums[0] += collector.getCollectionCount();
            sums[1] += collector.getCollectionTime();
        }
        return sums;
    }

    /** A few elements of `changed` refer to young objects at each collection. */
    static void churn(String name, Object[] changed) {
        System.gc();
        long[] before = countAndMillis();
        for (long start = System.nanoTime(); System.nanoTime() - start < NANOS || countAndMillis()[0] < before[0] + 5;) {
            for (int i = 0; i < 10_000; i++) garbage = new byte[1000];
            changed[(int) (System.nanoTime() % changed.length)] = garbage;
        }
        long[] after = countAndMillis();
        Measure.report("Minor collection beside " + name, (double) (after[1] - before[1]) / (after[0] - before[0]), "ms");
    }

    static void hold(Object[] locks, int from, int to, Runnable innermost) {
        if (from == to) {
            innermost.run();
            return;
        }
        synchronized (locks[from] = new Object()) {
            locks[from].hashCode();
            hold(locks, from + 1, to, innermost);
        }
    }

    public static void main(String[] args) throws Exception {
        churn("nothing", new Object[1]);
        churn("an array of 1 GB", new Object[250_000_000]);
        long[][] blocks = new long[30_000][];
        for (int i = 0; i < blocks.length; i++) blocks[i] = new long[12_500];
        ballast = blocks;
        churn("3 GB of old objects", new Object[1]);
        ballast = blocks = null;

        int threads = 2000, each = 50;
        Object[] locks = new Object[threads * each];
        CountDownLatch holding = new CountDownLatch(threads), never = new CountDownLatch(1);
        for (int i = 0; i < threads; i++) {
            int first = i * each;
            Thread thread = new Thread(() -> hold(locks, first, first + each, () -> {
                holding.countDown();
                try {
                    never.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }));
            thread.setDaemon(true);
            thread.start();
        }
        holding.await();
        churn("2,000 threads with 100,000 monitors", new Object[1]);
    }
}
