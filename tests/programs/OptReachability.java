// gc-stress: 20000

import static support.Hot.*;
import static support.Report.*;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;

/** Optimised code keeps alive what it must and no more, and removes no object that has a finalizer. */
@SuppressWarnings("deprecation")
public class OptReachability {
    static final AtomicInteger FINALIZED = new AtomicInteger();

    static class Plain { int value; Plain(int value) { this.value = value; } }

    static class Mortal extends Plain {
        Mortal(int value) { super(value); }
        @Override protected void finalize() { FINALIZED.addAndGet(value); }
    }

    static final Runnable[] QUIET = {() -> {}, () -> FINALIZED.get(), () -> Thread.currentThread(), () -> "".length(), () -> Math.abs(1), () -> System.nanoTime()};

    static int unused(int n) { return new Mortal(1).value + n; }

    static int fenced(Runnable pause) {
        Plain object = new Plain(1);
        WeakReference<Plain> weak = new WeakReference<>(object);
        try {
            pause.run();
            return weak.get() == null ? -1 : 1;
        } finally {
            Reference.reachabilityFence(object);
        }
    }

    static int locked(Runnable pause) {
        Plain object = new Plain(1);
        WeakReference<Plain> weak = new WeakReference<>(object);
        synchronized (object) {
            pause.run();
            return weak.get() == null ? -1 : 1;
        }
    }

    /** Only a field of an object that need not exist holds the array. */
    static int heldByRemovedObject(Runnable pause) {
        Object[] holder = {new int[40]};
        WeakReference<Object> weak = new WeakReference<>(holder[0]);
        pause.run();
        return weak.get() == holder[0] ? 1 : -1;
    }

    static Object strong;

    /** The second read is not the first. */
    static int readTwice(WeakReference<Object> weak, Runnable pause) {
        int before = isSet(weak);
        pause.run();
        return before * 10 + isSet(weak);
    }

    static int isSet(WeakReference<Object> weak) { return weak.get() == null ? 0 : 1; }

    static WeakReference<Object> weakToStrong() { return new WeakReference<>(strong = new Object()); }

    static void collect() { strong = null; System.gc(); }

    public static void main(String[] args) throws Throwable {
        show("unused", warm(n -> unused(n)));
        for (int tries = 0; tries < 500 && FINALIZED.get() < TURNS; tries++) { System.gc(); System.runFinalization(); }
        show("finalized", FINALIZED.get());

        Runnable collect = OptReachability::collect;
        show("fenced", warm(n -> fenced(QUIET[n % 6])), fenced(collect));
        show("locked", warm(n -> locked(QUIET[n % 6])), locked(collect));
        show("held", warm(n -> heldByRemovedObject(QUIET[n % 6])), heldByRemovedObject(collect));
        WeakReference<Object> weak = weakToStrong();
        show("read twice", warm(n -> readTwice(weak, QUIET[n % 6])), readTwice(weak, collect));

        // A loop that only polls a reference must see it cleared.
        WeakReference<Object> polled = weakToStrong();
        Thread poller = start(() -> { while (!polled.refersTo(null)) {} });
        Thread.sleep(30);
        collect();
        for (poller.join(10); poller.isAlive(); poller.join(10)) collect();
        show("polled", polled.get());
    }
}
