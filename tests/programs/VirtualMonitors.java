// since: 25
// options: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
import static support.Report.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A virtual thread unmounts while it holds a monitor, waits for one or waits in one. There are only two carriers. */
public class VirtualMonitors {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static long count;

    interface Numbered { void run(int number) throws Throwable; }

    static Thread begin(boolean isVirtual, Action action) {
        return isVirtual ? Thread.ofVirtual().start(() -> {
            Throwable thrown = thrownBy(action);
            if (thrown != null) thrown.printStackTrace(System.out);
        }) : start(action);
    }

    /** The last of them are platform threads. */
    static void together(int virtual, int platform, Numbered action) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < virtual + platform; i++) {
            int number = i;
            threads.add(begin(i < virtual, () -> action.run(number)));
        }
        for (Thread thread : threads) thread.join();
    }

    /** The doubles and longs are in registers while optimised code waits for the lock. */
    static double add(Object lock, int turn, long a, double b) {
        long x = a * turn, y = a + turn;
        double p = b * turn, q = b - turn;
        synchronized (lock) {
            long before = count;
            if (turn % 8 == 0) Thread.yield();
            synchronized (lock) {
                count = before + 1;
            }
        }
        return x + y + p * q;
    }

    static void contention() throws Throwable {
        Object lock = new Object();
        double[] sums = new double[10];
        together(8, 2, number -> ScopedValue.where(NAME, "n" + number).run(() -> {
            for (int turn = 0; turn < 2000; turn++) {
                sums[number] += add(lock, turn, number, 0.25);
                if (Thread.holdsLock(lock) || !NAME.get().equals("n" + number)) show("mixed up", number);
            }
        }));
        show("contention", count, sums);
    }

    static void holding() throws Throwable {
        CountDownLatch all = new CountDownLatch(300);
        Object[] locks = new Object[300];
        AtomicInteger owned = new AtomicInteger();
        together(300, 0, number -> {
            synchronized (locks[number] = new Object()) {
                if (number % 2 == 0) locks[number].hashCode();
                all.countDown();
                all.await();
                for (Object lock : locks) {
                    if (Thread.holdsLock(lock)) owned.incrementAndGet();
                }
            }
        });
        show("each holds its own", owned.get());
    }

    static void buffer() throws Throwable {
        ArrayDeque<Integer> queue = new ArrayDeque<>();
        count = 0;
        together(10, 2, number -> {
            for (int i = 0; i < 200; i++) {
                synchronized (queue) {
                    synchronized (queue) {
                        while (number % 2 == 0 ? queue.size() == 2 : queue.isEmpty()) queue.wait(i % 3);
                    }
                    if (number % 2 == 0) queue.add(i); else count += queue.remove();
                    queue.notifyAll();
                }
            }
        });
        show("buffer", count);
    }

    static void states() throws Throwable {
        Object lock = new Object();
        Thread waiter = begin(true, () -> {
            synchronized (lock) {
                lock.wait();
                show("notified", Thread.holdsLock(lock), Thread.interrupted());
                failsWith("interrupted", () -> lock.wait(1_000_000));
                show("after", Thread.holdsLock(lock), Thread.interrupted());
                lock.wait(5);
                show("timed out");
            }
        });
        awaitState(waiter, Thread.State.WAITING);
        show("top", waiter.getStackTrace()[0].getMethodName());
        Thread entering;
        synchronized (lock) {
            entering = begin(true, () -> {
                synchronized (lock) {
                    count++;
                }
            });
            awaitState(entering, Thread.State.BLOCKED);
            entering.interrupt();
            lock.notify();
            show("states", waiter.getState(), entering.getStackTrace()[0].getClassName().startsWith("VirtualMonitors"));
        }
        entering.join();
        awaitState(waiter, Thread.State.TIMED_WAITING);
        synchronized (lock) {
            waiter.interrupt();
            awaitState(waiter, Thread.State.BLOCKED);
        }
        waiter.join();
    }

    static synchronized void waitIn(String lock) throws InterruptedException {
        synchronized (lock) {
            lock.wait();
        }
    }

    static void dump() throws Throwable {
        Thread waiter = begin(true, () -> waitIn("lock"));
        awaitState(waiter, Thread.State.WAITING);
        Thread blocked = begin(true, () -> failsWith("blocked", () -> waitIn(null)));
        awaitState(blocked, Thread.State.BLOCKED);
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        List<String> lines = Files.readAllLines(file);
        Files.delete(file);
        for (Thread thread : List.of(waiter, blocked)) {
            show("dump", lines.stream().dropWhile(line -> !line.startsWith("#" + thread.threadId() + " ")).skip(1)
                    .takeWhile(line -> !line.contains("lambda"))
                    // HotSpot does not always know that object.
                    .filter(line -> !line.contains("waiting on")).map(line -> line.trim().replaceAll("[(@].*", "")).toList());
        }
        synchronized ("lock") {
            "lock".notify();
        }
        blocked.join();
    }

    static final Object GATE = new Object();

    /** An initialiser pins its thread, which then blocks its carrier. */
    static final class Pinned {
        static {
            synchronized (GATE) {
                fails("pinned wait", () -> GATE.wait(5));
            }
        }

        static void use() {}
    }

    static void pinned() throws Throwable {
        Thread thread;
        synchronized (GATE) {
            awaitState(thread = begin(true, () -> Pinned.use()), Thread.State.BLOCKED);
        }
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        contention();
        holding();
        buffer();
        states();
        pinned();
        dump();
    }
}
