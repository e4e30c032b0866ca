// forms: class
// as-resource: One Two Common Late

import static support.Report.*;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.concurrent.atomic.AtomicInteger;

/** The VM locks a loader that is not parallel capable, and a class that could not be resolved stays so for its user. */
public class LoaderLocks {
    static byte[] bytes(String name) {
        try {
            return LoaderLocks.class.getResourceAsStream(name + ".bin").readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static class Serial extends ClassLoader {
        final AtomicInteger locked = new AtomicInteger(), unlocked = new AtomicInteger();

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (name.contains(".")) return super.loadClass(name);
            (Thread.holdsLock(this) ? locked : unlocked).incrementAndGet();
            return define(name);
        }

        Class<?> define(String name) {
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            byte[] bytes = bytes(name);
            thrownBy(() -> Thread.sleep(20));
            return defineClass(name, bytes, 0, bytes.length);
        }

        Runnable task(String name) throws Exception {
            Constructor<?> constructor = Class.forName(name, true, this).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Runnable) constructor.newInstance();
        }
    }

    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }
        boolean wasLocked;

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            wasLocked |= Thread.holdsLock(this);
            return super.loadClass(name);
        }
    }

    static class Early {
        static Object literal() { return Late.class; }
        static Object created() { return new Late(); }
        static Object called() { return Late.name(); }
    }

    static class Later {
        static Object called() { return Late.name(); }
    }

    public static void main(String[] args) throws Throwable {
        Serial serial = new Serial();
        Runnable one = serial.task("One"), two = serial.task("Two");
        Thread other = start(one::run);
        two.run();
        other.join();
        show("requests with and without the lock", serial.locked, serial.unlocked);
        Parallel parallel = new Parallel();
        Class.forName("java.util.TreeMap", false, parallel);
        show("parallel capable, locked", parallel.wasLocked);

        failsWith("missing", Early::literal);
        MethodHandles.lookup().defineClass(bytes("Late"));
        repeat(() -> {
            failsWith("the same method", Early::literal);
            failsWith("another method", Early::created);
            failsWith("a member of it", Early::called);
            attempt("another class", Later::called);
        });
    }
}

class Common {}

class One implements Runnable {
    public void run() { new Common(); }
}

class Two implements Runnable {
    public void run() { new Common(); }
}

class Late {
    static String name() { return "late"; }
}
