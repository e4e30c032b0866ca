// as-resource: OptPlugin

import static support.Hot.*;
import static support.Report.*;

import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Classes arrive, are initialised and are unloaded while code that assumed otherwise is running. */
public class OptClassLoading {
    static class Base { int value() { return 1; } }
    static class Late extends Base { @Override int value() { return 1000; } }
    static class Deep { int value() { return 2; } }
    static class DeepLate extends Deep { @Override int value() { return 2000; } }
    static class Spun { boolean done() { return false; } }
    static class SpunLate extends Spun { @Override boolean done() { return true; } }
    static class Parked { int value() { return 3; } }
    static class ParkedLate extends Parked { @Override int value() { return 3000; } }
    static class Thrown { int value() { return 4; } }
    static class ThrownLate extends Thrown { @Override int value() { return 4000; } }
    static class Leaf {}
    static class LeafLate extends Leaf {}
    interface Solo { int value(); default int twice() { return 2 * value(); } }
    static class Only implements Solo { public int value() { return 5; } }
    static class Unrelated { public int value() { return 5000; } }
    static class Inherits extends Unrelated implements Solo {}
    interface ForLambda { int value(); }
    public interface ForProxy { int value(); }
    static class Both implements ForLambda, ForProxy { public int value() { return 6; } }

    static Base base = new Base();
    static Deep deep = new Deep();
    static volatile Spun spun = new Spun();
    static Parked parked = new Parked();
    static Thrown thrown = new Thrown();
    static volatile int spins;

    /** Takes one path for classes old and new, so that no cold branch leaves compiled code before the load does. */
    @SuppressWarnings("unchecked")
    static <T> T make(String name) throws Exception {
        return (T) Class.forName("OptClassLoading$".concat(name)).getDeclaredConstructor().newInstance();
    }

    static long inLoop(String[] names) throws Exception {
        long sum = 0;
        for (String name : names) {
            base = make(name);
            for (int k = 0; k < 3000; k++) sum += base.value();
        }
        return sum;
    }

    /** Every frame of the recursion must notice. */
    static int recursive(int depth, String name) throws Exception {
        int before = deep.value();
        if (depth == 0) deep = make(name); else before += recursive(depth - 1, name);
        return before + deep.value();
    }

    static int waiting(Action pause) throws Throwable {
        int before = parked.value();
        pause.run();
        return before + parked.value();
    }

    static final RuntimeException READY = new RuntimeException();

    static void loadAndThrow(String name) throws Exception { thrown = make(name); throw READY; }

    static int inHandler(String name) throws Exception {
        int before = thrown.value();
        try { loadAndThrow(name); } catch (RuntimeException e) { return before + thrown.value(); }
        return -1;
    }

    static int exact(Leaf leaf, Leaf[] array) {
        try { array[0] = new Leaf(); } catch (ArrayStoreException e) { return -1; }
        return leaf.getClass() == Leaf.class ? 1 : 2;
    }

    static int solo(Solo solo) { return solo.twice() + (solo instanceof Only ? 0 : 1); }
    static int viaLambda(ForLambda target) { return target.value(); }
    static int viaProxy(ForProxy target) { return target.value(); }

    static class Slow {
        static final int EARLY = Integer.parseInt("3");
        static final long FIRST;
        static final int LATE;
        static final Thread OTHER;
        static int read(int n) { return n + EARLY + Slow.LATE; }
        static {
            try {
                FIRST = warm(new Step() { public long run(int n) { return readSlow(n); } });
                // It runs the code compiled above, and must still wait for this initialiser.
                OTHER = start(new Action() { public void run() { seenByOther = readSlow(0); } });
                Thread.sleep(30);
                LATE = 500;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    static class Failing {
        static int count;
        static int next() { return ++count; }
        static {
            for (int k = 0; k < TURNS; k++) useFailing();
            if (count > 0) throw new IllegalStateException("after " + count);
        }
    }

    static class Lazy {
        static { order = order * 10 + 2; }
        static int touch() { return 0; }
    }

    static int seenByOther, order;

    static int readSlow(int n) { return Slow.read(n); }
    static int useFailing() { return Failing.next(); }
    static int lazily(boolean now) { order = 1; return (now ? Lazy.touch() : 0) + order; }

    static int apply(IntUnaryOperator operator, int n) { return operator.applyAsInt(n) + 1; }

    static WeakReference<ClassLoader> usePlugin() throws Throwable {
        byte[] bytes;
        try (InputStream in = OptClassLoading.class.getResourceAsStream("/OptPlugin.bin")) { bytes = in.readAllBytes(); }
        var loader = new ClassLoader() { Class<?> define() { return defineClass("OptPlugin", bytes, 0, bytes.length); } };
        var constructor = loader.define().getDeclaredConstructor();
        constructor.setAccessible(true);
        IntUnaryOperator plugin = (IntUnaryOperator) constructor.newInstance();
        show("plugin", warm(n -> apply(plugin, n)));
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Throwable {
        String[] names = new String[40];
        java.util.Arrays.fill(names, "Base");
        names[37] = "Late";
        show("in a loop", inLoop(names));
        show("recursive", warm(n -> recursive(3, "Deep")), recursive(5, "DeepLate"));
        show("in a handler", warm(n -> inHandler("Thrown")), inHandler("ThrownLate"));

        Thread spinner = start(() -> { while (!spun.done()) spins++; });
        while (spins < 5 * TURNS) Thread.sleep(10);
        spun = make("SpunLate");
        spinner.join();
        Action[] pauses = {() -> {}, () -> order++, () -> order--, () -> spins = 0, () -> spins = 1, () -> spins = 2};
        show("other thread", warm(n -> waiting(pauses[n % 6])), waiting(() -> start(() -> parked = make("ParkedLate")).join()));

        Leaf[] leaves = new Leaf[1];
        show("exact", warm(n -> exact(new Leaf(), leaves)));
        Leaf late = make("LeafLate");
        show("inexact", exact(late, leaves), exact(late, (Leaf[]) java.lang.reflect.Array.newInstance(late.getClass(), 1)));
        show("inherited implementation", warm(n -> solo(new Only())), solo(make("Inherits")));
        show("lambda", warm(n -> viaLambda(new Both())), viaLambda(() -> 60));
        show("proxy", warm(n -> viaProxy(new Both())),
            viaProxy((ForProxy) Proxy.newProxyInstance(ForProxy.class.getClassLoader(), new Class<?>[] {ForProxy.class}, (p, m, a) -> 600)));

        Slow.OTHER.join();
        show("initialiser", Slow.FIRST, readSlow(0), seenByOther);
        failsWith("failed initialiser", () -> useFailing());
        failsWith("and again", () -> useFailing());
        show("initialised late", warm(n -> lazily(false)), lazily(true), lazily(true));

        for (int round = 0; round < 2; round++) {
            WeakReference<ClassLoader> loader = usePlugin();
            for (int tries = 0; tries < 20 && loader.get() != null; tries++) { System.gc(); Thread.sleep(tries); }
            show("unloaded", loader.get() == null, apply(n -> -n, 5));
        }
    }
}

class OptPlugin implements IntUnaryOperator {
    static final int[] CALLS = {0};
    public int applyAsInt(int n) { return n * 3 + CALLS[0]++; }
}
