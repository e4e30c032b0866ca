import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps known objects and two deadlocked threads until its input ends; or, with an argument, fills the heap. */
public class Watched {
    static class Base {
        final long number;

        Base(long number) { this.number = number; }
    }

    static class Kept extends Base {
        final String name;
        final double[] halves;

        Kept(int index) {
            super(index);
            name = "kept " + index;
            halves = new double[] {index / 2.0};
        }
    }

    static class Local {}

    static class Dropped {}

    static final Kept[] KEPT = new Kept[1234];
    static final int[] LARGE = new int[1 << 19];
    static volatile Object dropped;

    static void start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < KEPT.length; i++) KEPT[i] = new Kept(i);
        for (int i = 0; i < 50; i++) dropped = new Dropped();
        dropped = null;
        LARGE[LARGE.length - 1] = 0x01020304;
        Local local = new Local();
        if (args.length > 0) {
            for (List<Object> all = new ArrayList<>(List.of(local)); ; ) all.add(new byte[100_000]);
        }
        Object monitor = new Base(0);
        ReentrantLock lock = new ReentrantLock();
        Phaser ready = new Phaser(3);
        start("first", () -> {
            synchronized (monitor) {
                ready.arriveAndAwaitAdvance();
                lock.lock();
            }
        });
        start("second", () -> {
            lock.lock();
            ready.arriveAndAwaitAdvance();
            synchronized (monitor) { lock.unlock(); }
        });
        ready.arriveAndAwaitAdvance();
        while (java.lang.management.ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(5);
        System.out.println("ready");
        System.in.read();
        java.lang.ref.Reference.reachabilityFence(local);
    }
}
