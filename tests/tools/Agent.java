import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/** The way to agent.c. */
class Agent {
    static final int HOT = 0, INLINED = 1, REPLAYED_HOT = 2, STUB = 3, UNLOAD = 4, THREAD_START = 5, THREAD_END = 6,
            PREPARE = 7, GC_FINISH = 9, KEPT = 10;

    static native int count(int event);

    static native void replay();

    static native int livingIds();

    static native void printStack();

    static native void checkThread();

    /** Loads Churned from a folder, makes it hot, and drops it. */
    static void useAndDrop(String folder, int calls) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, null)) {
            IntUnaryOperator churned = (IntUnaryOperator) loader.loadClass("Churned").getConstructor().newInstance();
            for (int i = 0; i < calls; i++) {
                if (churned.applyAsInt(i) != 45 + i) throw new AssertionError(i);
            }
        }
    }

    static void awaitUnloading() throws InterruptedException {
        while (livingIds() > 0) {
            System.gc();
            Thread.sleep(10);
        }
    }
}
