// gc-stress: 20000

import static support.Hot.*;
import static support.Report.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.*;

/** Hot loops see other threads' writes, stop for their collections, and keep their own updates atomic. */
public class OptThreads {
    static final VarHandle PLAIN;
    static volatile boolean stop;
    static volatile int started;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(OptThreads.class, "plain", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    int plain, payload, guarded;
    volatile boolean ready;
    final AtomicInteger atomic = new AtomicInteger();
    int[] moving = {1, 2, 3};

    synchronized int lockedRead() { return plain; }

    int onVolatile() { int before = payload; started++; while (!ready) {} return payload - before; }
    int onAcquire() { started++; while ((int) PLAIN.getAcquire(this) == 0) {} return payload; }
    int onOpaque() { started++; while ((int) PLAIN.getOpaque(this) == 0) Thread.onSpinWait(); VarHandle.acquireFence(); return payload; }
    int onFence() { started++; while (plain == 0) VarHandle.fullFence(); VarHandle.fullFence(); return payload; }
    int onLock() { started++; while (lockedRead() == 0) {} return payload; }
    int onAtomic() { started++; while (atomic.get() == 0) {} return payload; }
    int onInterrupt() { started++; while (!Thread.currentThread().isInterrupted()) {} return payload; }

    /** The array moves under the loop. */
    int whileMoving() {
        int[] array = moving;
        long turns = 0;
        started++;
        for (; !ready; turns++) for (int k = 0; k < array.length; k++) array[k] += k;
        return array == moving && array[2] == (int) (3 + 2 * turns) ? payload : -1;
    }

    interface Spin { int on(OptThreads shared); }

    static void release(String label, Spin spin) throws Throwable {
        OptThreads shared = new OptThreads();
        started = 0;
        Thread thread = start(() -> show(label, spin.on(shared)));
        while (started == 0) Thread.sleep(1);
        for (int k = 0; k < 2; k++) { Thread.sleep(10); System.gc(); }
        shared.payload = 42;
        synchronized (shared) { PLAIN.setVolatile(shared, 1); }
        shared.ready = true;
        shared.atomic.set(1);
        thread.interrupt();
        thread.join();
    }

    static final class Link {
        final int value; final int[] copy; Link next;
        Link(int value) { this.value = value; copy = new int[] {value}; }
    }

    static Link published = new Link(1);

    /** The holder is old by the time of the second store, though it was made in this method. */
    static int storeAfterCollection(int n) {
        Link holder = published = new Link(n);
        holder.next = new Link(n + 1);
        if (n % 3000 == 0) System.gc();
        holder.next = new Link(n + 2);
        if (n % 3000 == 0) for (int k = 0; k < 300; k++) junk = new byte[100_000];
        return published.next.copy[0];
    }

    static Object junk;

    public static void main(String[] args) throws Throwable {
        release("volatile", OptThreads::onVolatile);
        release("acquire", OptThreads::onAcquire);
        release("opaque", OptThreads::onOpaque);
        release("fence", OptThreads::onFence);
        release("lock", OptThreads::onLock);
        release("atomic", OptThreads::onAtomic);
        release("interrupt", OptThreads::onInterrupt);
        release("moving", OptThreads::whileMoving);

        OptThreads shared = new OptThreads();
        AtomicLong wide = new AtomicLong();
        AtomicIntegerArray array = new AtomicIntegerArray(2);
        AtomicReference<Link> stack = new AtomicReference<>();
        inParallel(3, () -> warm(n -> {
            synchronized (shared) { shared.guarded++; }
            PLAIN.getAndAdd(shared, 2);
            wide.addAndGet(1L << 33);
            array.getAndUpdate(n & 1, value -> value + 3);
            Link link = new Link(n);
            do link.next = stack.get(); while (!stack.compareAndSet(link.next, link));
            return 0;
        }));
        long sum = 0;
        for (Link link = stack.get(); link != null; link = link.next) sum += link.copy[0];
        show("counters", shared.guarded, shared.plain, wide, array, sum);

        Thread reader = start(() -> {
            while (!stop) { Link link = published; if (link.value == 0 || link.copy[0] != link.value) show("half built"); }
        });
        warm(n -> (published = new Link(n + 1)).value);
        stop = true;
        reader.join();
        show("cards", warm(n -> storeAfterCollection(n)));
    }
}
