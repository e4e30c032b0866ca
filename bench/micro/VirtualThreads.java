import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Switching between virtual threads. */
public class VirtualThreads {
    interface Side {
        /** The sides are numbered 0 and 1. */
        long run(int side) throws Exception;
    }

    static long together(int count, Side work) throws Exception {
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int side = i;
            tasks.add(new FutureTask<>(() -> work.run(side)));
        }
        for (FutureTask<Long> task : tasks) Thread.startVirtualThread(task);
        long sum = 0;
        for (FutureTask<Long> task : tasks) sum += task.get();
        return sum;
    }

    static long beneath(int depth, Callable<Long> work) throws Exception {
        return depth == 0 ? work.call() : beneath(depth - 1, work);
    }

    static final class Baton {
        volatile int turn;
        volatile Thread first, second;
    }

    static long byParking(int count, int depth) throws Exception {
        Baton baton = new Baton();
        return together(2, side -> beneath(depth, () -> {
            if (side == 0) baton.first = Thread.currentThread(); else baton.second = Thread.currentThread();
            long passed = 0;
            for (int turn = side; turn < count; turn += 2, passed++) {
                while (baton.turn != turn) LockSupport.park();
                baton.turn = turn + 1;
                LockSupport.unpark(side == 0 ? baton.second : baton.first);
            }
            return passed;
        }));
    }

    static long byQueue(int count) throws Exception {
        SynchronousQueue<Boolean> queue = new SynchronousQueue<>();
        return together(2, side -> {
            long taken = 0;
            for (int i = 0; i < count; i++) {
                if (side == 0) queue.put(true); else if (queue.take()) taken++;
            }
            return taken;
        });
    }

    static long byMonitor(int count) throws Exception {
        Baton baton = new Baton();
        return together(2, side -> {
            long passed = 0;
            for (int turn = side; turn < count; turn += 2, passed++) {
                synchronized (baton) {
                    while (baton.turn != turn) baton.wait();
                    baton.turn = turn + 1;
                    baton.notify();
                }
            }
            return passed;
        });
    }

    static long byYielding(int count) throws Exception {
        return together(20, side -> {
            for (int i = 0; i < count / 20; i++) Thread.yield();
            return count / 20;
        });
    }

    static long starting(int count) throws Exception {
        return together(1, side -> together(count, number -> 1));
    }

    static long scoped(int count) throws Exception {
        ScopedValue<Integer> value = ScopedValue.newInstance();
        return together(1, side -> {
            AtomicLong sum = new AtomicLong();
            for (int i = 0; i < count; i++) ScopedValue.where(value, 1).run(() -> sum.setPlain(sum.getPlain() + value.get()));
            return sum.get();
        });
    }

    public static void main(String[] args) throws Throwable {
        int count = 20_000;
        Measure.time("Hand-over by parking", count, count, rounds -> byParking(rounds, 0));
        Measure.time("Hand-over beneath 200 frames", count, count, rounds -> byParking(rounds, 200));
        Measure.time("Hand-over through a queue", count, count, VirtualThreads::byQueue);
        Measure.time("Hand-over through a monitor", count, count, VirtualThreads::byMonitor);
        Measure.time("Yield", count, count, VirtualThreads::byYielding);
        Measure.time("Start and end", count, count, VirtualThreads::starting);
        Measure.time("Bind and read a scoped value", count, count, VirtualThreads::scoped);
    }
}
