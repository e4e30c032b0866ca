import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** Puts the collector under the kind of pressure that its argument names, and fails if a result is wrong. */
public class Pressure {
    static final AtomicInteger finalized = new AtomicInteger();
    static volatile Object sink;

    static void require(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static final class Item {
        final int id;
        final int[] data;
        Object extra;

        Item(int id) {
            this.id = id;
            data = new int[id % 5003 == 0 ? 20_000 : 1 + id % 40];
            data[data.length - 1] = id;
        }
    }

    static final class Mortal {
        final byte[] data = new byte[1000];
        final int nanos;

        Mortal(int nanos) { this.nanos = nanos; }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            for (long start = System.nanoTime(); System.nanoTime() - start < nanos;) Thread.onSpinWait();
            finalized.incrementAndGet();
        }
    }

    static IntSupplier ofNewLoader(int value) {
        Class<?>[] types = {IntSupplier.class};
        return (IntSupplier) Proxy.newProxyInstance(new ClassLoader() {}, types, (proxy, method, arguments) -> value);
    }

    /** Moves records about behind the marker's back, and replaces them. Nothing calls System.gc. */
    static void churn(int seed, int turns) {
        Random random = new Random(seed);
        Item[] items = new Item[60_000];
        int[] ids = new int[items.length];
        for (int i = 0; i < items.length; i++) items[i] = new Item(ids[i] = i);
        for (int id = items.length; id < turns; id++) {
            int from = random.nextInt(items.length), to = random.nextInt(items.length);
            Item old = items[to], fresh = new Item(id);
            require(old.id == ids[to] && old.data[old.data.length - 1] == old.id, "a record is whole");
            if (old.extra instanceof IntSupplier supplier) require(supplier.getAsInt() == old.id, "a live class stays");
            if (old.extra instanceof Reference<?> weak) require(weak.get() == old.data, "a live referent stays");
            if (old.extra instanceof Integer hash) require(old.hashCode() == hash, "a hash stays");
            if (id % 5000 == 0) fresh.extra = ofNewLoader(id);
            else if (id % 50 == 0) fresh.extra = new WeakReference<>(fresh.data);
            else if (id % 51 == 0) synchronized (fresh) { fresh.extra = fresh.hashCode(); }
            if (id % 100_000 == 0) sink = new long[400_000];
            items[to] = items[from];
            ids[to] = ids[from];
            items[from] = fresh;
            ids[from] = id;
        }
    }

    static void inThreads(int turns) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int seed : new int[] {1, 2, 3}) threads.add(new Thread(() -> churn(seed, turns)));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    static void marking() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] doomed = {new Object(), new Object(), new Mortal(0)};
        Reference<?> weak = new WeakReference<>(doomed[0]), phantom = new PhantomReference<>(doomed[1], queue);
        churn(0, 200_000);
        require(weak.get() == doomed[0] && queue.poll() == null && finalized.get() == 0, "nothing dies early");
        java.util.Arrays.fill(doomed, null);
        inThreads(900_000);
        require(weak.get() == null && queue.remove(10_000) == phantom, "old referents die");
        System.runFinalization();
        require(finalized.get() == 1, "an old object is finalized once");
    }

    static void soft() throws Exception {
        SoftReference<Object> used = new SoftReference<>(new Object()), unused = new SoftReference<>(new Object());
        for (int i = 0; i < 5; i++) {
            Thread.sleep(50);
            require(used.get() != null, "one that is in use stays");
            System.gc();
        }
        System.out.println(unused.get() == null ? "cleared" : "kept");
    }

    static long residentMiB() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
    }

    /** The blocks die at once, or after the idle heap has been collected with them in it. */
    static void spike(int heldMillis) throws Exception {
        byte[][] blocks = new byte[30_000][];
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[10_000];
        byte[] kept = blocks[blocks.length - 1];
        long peak = residentMiB();
        Thread.sleep(heldMillis);
        java.util.Arrays.fill(blocks, null);
        for (int i = 0; i < 600 && residentMiB() > peak - 250; i++) Thread.sleep(100);
        require(residentMiB() <= peak - 250 && kept.length == 10_000, "an idle heap shrinks");
    }

    /** Prints its limits, and the most memory that it has had after a heap that is full again and again. */
    static void contained() throws Exception {
        for (int round = 0; round < 3; round++) {
            List<Item> items = new ArrayList<>();
            try {
                while (true) items.add(new Item(items.size()));
            } catch (OutOfMemoryError full) {
                items = null;
            }
        }
        inThreads(300_000);
        String peak = Files.readString(Path.of("/proc/self/status")).split("VmHWM:")[1].split("kB")[0].trim();
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.availableProcessors() + " " + (runtime.maxMemory() >> 20) + " " + (Long.parseLong(peak) >> 10));
    }

    /** Drops more virtual threads, each with a lock, than a lock word can tell apart. */
    static void abandoned() throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Object orphaned = new Object(), kept = new Object();
        Semaphore locked = new Semaphore(0);
        start.invoke(null, (Runnable) () -> {
            synchronized (orphaned) {
                locked.release();
                while (true) LockSupport.park();
            }
        });
        Thread keeper = (Thread) start.invoke(null, (Runnable) () -> {
            synchronized (kept) {
                locked.release();
                while (sink == null) LockSupport.park();
            }
        });
        locked.acquire(2);
        Runnable victim = () -> {
            synchronized (Thread.currentThread()) {
                require(!Thread.holdsLock(orphaned) && !Thread.holdsLock(kept), "no thread inherits a lock");
                locked.release();
                LockSupport.park();
            }
        };
        for (int batch = 0; batch < 4400; batch++) {
            for (int i = 0; i < 1000; i++) start.invoke(null, victim);
            locked.acquire(1000);
        }
        sink = kept;
        LockSupport.unpark(keeper);
        synchronized (kept) { System.out.println("released"); }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            thrown.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        switch (args[0]) {
            case "marking" -> marking();
            case "soft" -> soft();
            case "spike" -> spike(0);
            case "plateau" -> spike(1500);
            case "contained" -> contained();
            case "abandoned" -> abandoned();
            default -> {
                for (int i = 0; i < 150_000; i++) sink = new Mortal(10_000);
            }
        }
    }
}
