// until: 17
// gc-stress: 20000

import static support.Report.*;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** `Thread.stop`, `suspend` and `resume`, wherever the thread is. */
@SuppressWarnings({"deprecation", "removal"})
public class StoppedThreads {
    static final Object LOCK = new Object();
    static volatile boolean hasStarted;
    static volatile String outcome;
    static long sink;

    static void stop(String label, Action work) throws Exception {
        hasStarted = false;
        outcome = "not caught";
        Thread thread = new Thread(() -> {
            try {
                synchronized (LOCK) {
                    hasStarted = true;
                    work.run();
                }
            } catch (Throwable thrown) {
                outcome = thrown.getClass().getName() + ", holds the lock: " + Thread.holdsLock(LOCK);
            }
        });
        thread.start();
        while (!hasStarted) Thread.sleep(1);
        Thread.sleep(60);
        thread.stop();
        thread.join();
        show(label, outcome);
    }

    static void counted() {
        long sum = 0;
        while (true) {
            for (int i = 0; i < Integer.MAX_VALUE; i++) sum = sum * 31 + i;
            sink = sum;
        }
    }

    static void handlerSeesLocals() {
        long turns = 0, twice = 0;
        try {
            while (true) {
                twice += 2;
                turns++;
                sink = Math.max(sink, turns);
            }
        } catch (ThreadDeath death) {
            throw new IllegalStateException(turns > 0 && twice / 2 - turns <= 1 ? null : new Error());
        }
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    public static void main(String[] args) throws Exception {
        stop("spinning", () -> { while (true) Thread.onSpinWait(); });
        stop("counted loop", StoppedThreads::counted);
        stop("recursion", () -> sink = fibonacci(90));
        stop("caught in the loop's method", StoppedThreads::handlerSeesLocals);
        stop("asleep", () -> Thread.sleep(1_000_000));
        stop("waiting", LOCK::wait);
        stop("parked", () -> { while (true) LockSupport.park(); });
        stop("inside a loader", () -> Class.forName("Absent", false, new ClassLoader() {
            @Override protected Class<?> findClass(String name) { while (true) LockSupport.park(); }
        }));
fails("itself", () -> Thread.currentThread().stop());

        AtomicLong turns = new AtomicLong();
        Thread worker = new Thread(() -> { while (true) turns.incrementAndGet(); });
        worker.start();
        while (turns.get() == 0) Thread.sleep(1);
        worker.suspend();
        long before = turns.get();
        System.gc();
        Thread.sleep(30);
        // A thread that was waiting inside the VM goes on to its next poll.
        show("stands still", turns.get() - before <= 1);
        before = turns.get();
        worker.resume();
        while (turns.get() == before) Thread.sleep(1);
        worker.stop();
        worker.join();
        show("resumed and stopped", worker.getState());
    }
}
