import static support.Report.*;

import java.util.ArrayDeque;
import java.util.Queue;

/** Mutual exclusion, recursion, and wait and notify, while lock objects are hashed and moved. */
public class Monitors {
    static int byStatic, waiting, woken;
    int byMethod, byBlock;

    static synchronized void addStatic() { byStatic++; }

    synchronized void add() { byMethod++; }

    static void nest(Object lock, int depth, Action innermost) throws Throwable {
        synchronized (lock) {
            if (depth == 0) innermost.run(); else nest(lock, depth - 1, innermost);
            lock.notify();
        }
    }

    static final class Channel {
        private final Queue<Integer> items = new ArrayDeque<>();

        synchronized void put(int item) throws InterruptedException {
            while (items.size() == 2) wait();
            items.add(item);
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (items.isEmpty()) wait();
            notifyAll();
            return items.remove();
        }
    }

    public static void main(String[] args) throws Throwable {
        Monitors shared = new Monitors();
        Object lock = new Object();
        inParallel(4, () -> {
            for (int i = 0; i < 30_000; i++) {
                addStatic();
                shared.add();
                synchronized (lock) {
                    shared.byBlock++;
                    if (i == 10_000) shared.hashCode();
                    if (i == 20_000) System.gc();
                }
            }
        });
        show("counts", byStatic, shared.byMethod, shared.byBlock);

        Object deep = new Object();
        nest(deep, 600, () -> {
            boolean[] done = {false};
            start(() -> { synchronized (deep) { done[0] = true; deep.notify(); } });
            while (!done[0]) deep.wait();
        });
        show("wait gives up and restores 601 holds", !Thread.holdsLock(deep));

        Channel channel = new Channel();
        Thread producers = start(() -> inParallel(3, () -> { for (int i = 1; i <= 1000; i++) channel.put(i); }));
        long[] sum = {0};
        inParallel(2, () -> {
            for (int i = 0; i < 1500; i++) { int item = channel.take(); synchronized (sum) { sum[0] += item; } }
        });
        producers.join();
        show("channel", sum);

        Thread waiters = start(() -> inParallel(3, () -> { synchronized (lock) { waiting++; lock.wait(); woken++; } }));
        for (boolean ready = false; !ready; Thread.sleep(1)) synchronized (lock) { ready = waiting == 3; }
        System.gc();
        synchronized (lock) { lock.notify(); }
        for (boolean one = false; !one; Thread.sleep(20)) synchronized (lock) { one = woken > 0; }
        synchronized (lock) { show("notify wakes one", woken); lock.notifyAll(); }
        waiters.join();
        show("notifyAll wakes the rest", woken);

        fails("wait unowned", lock::wait);
        fails("notify unowned", lock::notify);
        synchronized (lock) {
            start(() -> fails("owned by another", lock::notifyAll)).join();
            fails("negative timeout", () -> lock.wait(-1));
            lock.wait(1, 500);
            show("held after a timeout", Thread.holdsLock(lock));
        }
        fails("holdsLock of null", () -> Thread.holdsLock(null));
        for (int i = 0; i < 20_000; i++) {
            Object brief = new Object();
            synchronized (brief) { brief.hashCode(); brief.notify(); }
        }
        show("many short-lived monitors", "done");
    }
}
