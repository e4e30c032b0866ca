// gc-stress: 20000

import static support.Hot.*;
import static support.Report.*;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/** What an object keeps alive, when it becomes finalisable, and what a copy of it owns. */
@SuppressWarnings("deprecation")
public class Ownership {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static final Runnable[] QUIET = {() -> {}, () -> FINALIZED.get(), () -> "".length(), () -> System.nanoTime()};
    static WeakReference<Object> watched;
    static Object parent;

    static <T> T take(T object) {
        watched = new WeakReference<>(object);
        return object;
    }

    static class View {
        final Object parent;
        View(Object parent) { this.parent = parent; }
    }

    /** The views need not exist, but what they refer to must. */
    static int fencedView(Runnable pause) {
        View view = new View(new View(new Object[] {take(new int[4])}));
        pause.run();
        int isKept = watched.get() == null ? 0 : 1;
        Reference.reachabilityFence(view);
        return isKept;
    }

    static int directView(Runnable pause) {
        ByteBuffer view = take(ByteBuffer.allocateDirect(8)).duplicate().slice();
        pause.run();
        int isKept = watched.get() == null ? 0 : 1;
        return isKept + view.get(0);
    }

    static class Resource implements Cloneable {
        Resource(int handle) { if (handle < 0) throw new IllegalStateException(); }
        Object copy() throws CloneNotSupportedException { return clone(); }
        @Override protected void finalize() { FINALIZED.incrementAndGet(); }
    }

    static class Wrapper extends Resource {
        Wrapper() { super(refuse()); }
    }

    static int refuse() { throw new IllegalStateException(); }

    static void finalized(String label, Action action) throws Throwable {
        for (int i = 0; i < 300; i++) thrownBy(action);
        for (int i = 0; i < 3; i++) {
            System.gc();
            System.runFinalization();
            Thread.sleep(10);
        }
        show(label, FINALIZED.getAndSet(0));
    }

    static class CloneableLoader extends ClassLoader implements Cloneable {
        ClassLoader copy() throws CloneNotSupportedException { return (ClassLoader) clone(); }
    }

    static void clonedLoader() throws Exception {
        CloneableLoader original = new CloneableLoader();
        Class.forName("java.util.ArrayList", false, original);
        ClassLoader[] both = {original, original.copy()};
        original.copy();
        original = null;
        System.gc();
        System.gc();
        show("the original loader", Class.forName("java.util.TreeMap", false, both[0]));
        both[0] = null;
        System.gc();
        System.gc();
        show("its copy", Class.forName("java.util.TreeSet", false, both[1]));
    }

    public static void main(String[] args) throws Throwable {
        warm(turn -> fencedView(QUIET[turn % QUIET.length]) + directView(QUIET[turn % QUIET.length]));
        show("fenced view", fencedView(System::gc));
        show("direct view", directView(System::gc));
        finalized("constructed", () -> new Resource(1));
        finalized("the constructor throws", () -> new Resource(-1));
        finalized("an argument throws", () -> new Resource(refuse()));
        finalized("an argument of super throws", Wrapper::new);
        finalized("by reflection", () -> Resource.class.getDeclaredConstructor(int.class).newInstance(1));
        finalized("cloned", () -> new Resource(1).copy());
        clonedLoader();
    }
}
