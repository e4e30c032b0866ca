import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;

/** What the management beans say of threads, two pairs of which are deadlocked. */
public class ThreadBeans {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
    static final Phaser READY = new Phaser(4);

    static class Fork {}

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void dine(Object first, Object second) {
        synchronized (first) {
            READY.arriveAndAwaitAdvance();
            synchronized (second) { System.out.println("ate"); }
        }
    }

    static String names(long[] ids) {
        return ids == null ? "none" : Arrays.stream(BEAN.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList().toString();
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(names(BEAN.findDeadlockedThreads()));
        long started = BEAN.getTotalStartedThreadCount();
        Fork left = new Fork(), right = new Fork(), shared = new Fork(), idle = new Fork();
        ReentrantLock lock = new ReentrantLock();
        Thread[] threads = {
            start("left", () -> dine(left, right)),
            start("right", () -> dine(right, left)),
            start("lock first", () -> { lock.lock(); dine(new Fork(), shared); }),
            start("monitor first", () -> { synchronized (shared) { READY.arriveAndAwaitAdvance(); lock.lock(); } }),
            start("idle", () -> { synchronized (idle) { try { idle.wait(); } catch (InterruptedException e) { return; } } }),
        };
        while (threads[4].getState() != Thread.State.WAITING || names(BEAN.findDeadlockedThreads()).split(",").length < 4) Thread.sleep(5);
        System.out.println(names(BEAN.findDeadlockedThreads()) + " " + names(BEAN.findMonitorDeadlockedThreads()));
        for (ThreadInfo info : BEAN.getThreadInfo(Arrays.stream(threads).mapToLong(Thread::getId).toArray(), true, true)) {
            System.out.println(info.getThreadName() + ": " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
                + " of " + info.getLockOwnerName() + ", has " + (info.getLockedMonitors().length > 0) + " " + info.getLockedSynchronizers().length
                + ", stalled " + (info.getBlockedCount() + info.getWaitedCount() > 0));
        }
        System.out.println(BEAN.getThreadInfo(threads[0].getId(), 1).getStackTrace()[0].getMethodName() + " " + BEAN.getThreadInfo(1L << 40));
        System.out.println(BEAN.dumpAllThreads(false, false).length >= 6 && BEAN.getPeakThreadCount() >= 6);
        System.out.println(BEAN.getTotalStartedThreadCount() >= started + 5);
        System.out.println(BEAN.getCurrentThreadCpuTime() > 0 && BEAN.getThreadUserTime(threads[0].getId()) >= 0);
        System.out.println(BEAN.getThreadCpuTime(1L << 40));
        long before = collections();
        System.gc();
        System.out.println(collections() > before);
    }
}
