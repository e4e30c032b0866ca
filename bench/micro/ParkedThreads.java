import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** What a million parked virtual threads cost in memory, and in the time of minor collections. */
public class ParkedThreads {
    static final int THREADS = 1_000_000;
    static volatile boolean isOver;
    static volatile Object garbage;

    static void park(Thread[] threads, int from, int to) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(to - from);
        for (int i = from; i < to; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                while (!isOver) LockSupport.park();
            });
        }
        started.await();
    }

    /** Times the allocation of 8 GB, nearly all of which dies at once. */
    static void churn(String name) {
        System.gc();
        long start = System.nanoTime();
        for (int i = 0; i < 8_000_000; i++) garbage = new byte[1000];
        Measure.report(name, (System.nanoTime() - start) / 1e6, "ms");
    }

    static double peakMegabytes() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(it -> it.startsWith("VmHWM")).findAny().get();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[THREADS];
        long start = System.nanoTime();
        park(threads, 0, THREADS);
        Measure.report("Park a million threads", (System.nanoTime() - start) / 1e6, "ms");
        Measure.report("Peak memory with a million parked", peakMegabytes(), "MiB");
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        Measure.report("Heap for each", (runtime.totalMemory() - runtime.freeMemory()) / (double) THREADS, "bytes");
        churn("Allocate 8 GB beside a million parked");

        isOver = true;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        java.util.Arrays.fill(threads, null);
        churn("Allocate 8 GB beside none");
    }
}
