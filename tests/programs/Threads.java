import static support.Report.*;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A thread's life, states, locals and stack, as other threads see them. */
public class Threads {
    /** Ids depend on how many threads the VM has. */
    static String withoutId(Thread thread) { return thread.toString().replaceFirst("#\\d+,", ""); }
    static volatile boolean stop;
    static volatile Object garbage;

    static void sleepHere() { thrownBy(() -> Thread.sleep(Long.MAX_VALUE)); }

    static boolean runs(StackTraceElement[] trace, String method) {
        return Arrays.stream(trace).anyMatch(frame -> frame.getMethodName().equals(method));
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        show("main", withoutId(main), main.isDaemon(), main.getState(), main.isAlive(), main.getThreadGroup().getParent().getName(),
                main.getContextClassLoader() == ClassLoader.getSystemClassLoader());
        Object lock = new Object();
        Thread worker = new Thread(() -> thrownBy(() -> {
            synchronized (lock) { while (!stop) lock.wait(); }
            sleepHere();
            while (stop) LockSupport.park(lock);
        }));
        show("new", worker.getName(), worker.getState(), worker.isAlive(), worker.getStackTrace());
        synchronized (lock) {
            worker.start();
            awaitState(worker, Thread.State.BLOCKED);
        }
        awaitState(worker, Thread.State.WAITING);
        synchronized (lock) {
            stop = true;
            lock.notify();
            awaitState(worker, Thread.State.BLOCKED);
        }
        awaitState(worker, Thread.State.TIMED_WAITING);
        show("sleeping", worker.getStackTrace()[0].getMethodName().substring(0, 5), runs(worker.getStackTrace(), "sleepHere"),
                runs(Thread.getAllStackTraces().get(worker), "sleepHere"));
        worker.setName("renamed");
        worker.setPriority(Thread.MIN_PRIORITY);
        worker.join(5);
        worker.interrupt();
        awaitState(worker, Thread.State.WAITING);
        show("parked", withoutId(worker), LockSupport.getBlocker(worker) == lock);
        stop = false;
        LockSupport.unpark(worker);
        worker.join();
        show("ended", worker.getState(), worker.isAlive(), worker.getThreadGroup());
        failsWith("restart", worker::start);

        ThreadLocal<String> local = ThreadLocal.withInitial(() -> "initial"), inherited = new InheritableThreadLocal<>();
        local.set("main's");
        inherited.set("passed on");
        start(() -> show("locals", local.get(), inherited.get())).join();

        // A loop with no call or allocation must still stop for a collection.
        Thread spinner = start(() -> { while (!stop) {} });
        for (int i = 0; i < 3; i++) System.gc();
        stop = true;
        spinner.join();

        AtomicInteger total = new AtomicInteger();
        CountDownLatch allAlive = new CountDownLatch(200);
        inParallel(200, () -> {
            int[] mine = {1};
            allAlive.countDown();
            allAlive.await();
            for (int i = 0; i < 100; i++) garbage = new byte[2000];
            total.addAndGet(mine[0]);
        });
        for (int i = 0; i < 300; i++) start(total::incrementAndGet).join();
        show("many threads", total);

        start(() -> {
            Thread.currentThread().setName("a name of more than 15 bytes");
            show("the kernel's name", java.nio.file.Files.readString(java.nio.file.Path.of("/proc/thread-self/comm")).trim());
        }).join();
    }
}
