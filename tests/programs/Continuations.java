// since: 21
// forms: class
// options: --add-opens java.base/jdk.internal.vm=ALL-UNNAMED
import static support.Report.*;

import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import support.Hot;

/** What happens to frames while they are frozen: collections, invalid code and unloading. One thread drives them all. */
public class Continuations {
    static final MethodHandle SCOPE, NEW, RUN, YIELD, IS_DONE, TRACE, PIN, UNPIN;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            Class<?> scope = Class.forName("jdk.internal.vm.ContinuationScope"), type = Class.forName("jdk.internal.vm.Continuation");
            SCOPE = lookup.findConstructor(scope, MethodType.methodType(void.class, String.class));
            NEW = lookup.findConstructor(type, MethodType.methodType(void.class, scope, Runnable.class));
            RUN = lookup.unreflect(type.getMethod("run"));
            YIELD = lookup.unreflect(type.getMethod("yield", scope));
            IS_DONE = lookup.unreflect(type.getMethod("isDone"));
            TRACE = lookup.unreflect(type.getMethod("getStackTrace"));
            PIN = lookup.unreflect(type.getMethod("pin"));
            UNPIN = lookup.unreflect(type.getMethod("unpin"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object outer, inner;

    @SuppressWarnings("unchecked")
    static <T extends Throwable> void sneak(Throwable thrown) throws T {
        if (thrown != null) throw (T) thrown;
    }

    static Object make(Object scope, Action action) throws Throwable {
        return NEW.invoke(scope, (Runnable) () -> sneak(thrownBy(action)));
    }

    static void pause(Object scope) {
        try {
            YIELD.invoke(scope);
        } catch (Throwable thrown) {
            sneak(thrown);
        }
    }

    static Object trace(Object continuation) throws Throwable {
        return Arrays.stream((StackTraceElement[]) TRACE.invoke(continuation)).map(StackTraceElement::getMethodName)
                .filter(name -> name.startsWith("in")).filter(name -> !name.startsWith("invoke")).toList();
    }

    static void inInner() {
        pause(inner);
        pause(outer);
        throw new ArithmeticException("from inside");
    }

    static void inOuter() throws Throwable {
        Object child = make(inner, Continuations::inInner);
        RUN.invoke(child);
        show("child has yielded", trace(child));
        RUN.invoke(child);
    }

    static void nesting() throws Throwable {
        Object parent = make(outer, Continuations::inOuter);
        RUN.invoke(parent);
        System.gc();
        show("both have yielded", trace(parent), IS_DONE.invoke(parent));
        fails("throws", () -> RUN.invoke(parent));
        show("done", IS_DONE.invoke(parent));
        fails("again", () -> RUN.invoke(parent));
    }

    static final class Initialiser {
        static {
            fails("initialiser", () -> pause(outer));
        }

        static void use() {}
    }

    static void pinning() throws Throwable {
        synchronized (Continuations.class) {
            Object continuation = make(outer, () -> {
                PIN.invoke();
                fails("critical section", () -> pause(outer));
                UNPIN.invoke();
                failsWith("not pinned", () -> UNPIN.invoke());
                Initialiser.use();
                pause(outer);
            });
            RUN.invoke(continuation);
            show("yields under its caller's lock", !(boolean) IS_DONE.invoke(continuation));
        }
    }

    static class Shape {
        int sides() { return 3; }
    }

    static final class Square extends Shape {
        @Override int sides() { return 4; }

        static Shape make() { return new Square(); }
    }

    static Shape shape = new Shape();
    static long sides;

    static void countSides(int turn) {
        int[] kept = {turn, shape.sides()};
        pause(outer);
        sides = shape.sides() * 10 + kept[1] + kept[0] - turn;
    }

    static void invalidation() throws Throwable {
        Object continuation = make(outer, () -> {
            for (int turn = 0; ; turn++) countSides(turn);
        });
        Hot.warm(turn -> {
            RUN.invoke(continuation);
            return 0;
        });
        show("one class", sides);
        shape = Square.make();
        for (int i = 0; i < 2; i++) {
            System.gc();
            RUN.invoke(continuation);
            show("two classes", sides);
        }
    }

    /** A loader of its own defines this again. Only its frame keeps it. */
    public static final class Plugin implements Consumer<IntUnaryOperator> {
        @Override public void accept(IntUnaryOperator callback) {
            int sum = 0;
            for (int turn = 0; turn >= 0; turn = callback.applyAsInt(sum)) sum += turn;
        }
    }

    static WeakReference<Object> loader, kept;

    @SuppressWarnings("unchecked")
    static Consumer<IntUnaryOperator> load() throws Throwable {
        try (InputStream in = Continuations.class.getResourceAsStream("Continuations$Plugin.class")) {
            byte[] bytes = in.readAllBytes();
            Class<?> plugin = new ClassLoader(null) {
                Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
            }.define();
            loader = new WeakReference<>(plugin.getClassLoader());
            return (Consumer<IntUnaryOperator>) plugin.getConstructor().newInstance();
        }
    }

    static Object parked;

    static void unloading() throws Throwable {
        parked = make(outer, () -> load().accept(sum -> {
            long[] local = {sum};
            kept = new WeakReference<>(local);
            pause(outer);
            sides = local[0];
            return 1;
        }));
        Hot.warm(turn -> {
            RUN.invoke(parked);
            return 0;
        });
        System.gc();
        show("while parked", loader.get() != null, kept.get() != null);
        RUN.invoke(parked);
        show("goes on", sides);
        parked = null;
        for (int i = 0; i < 10 && loader.get() != null; i++) System.gc();
        show("once dropped", loader.get(), kept.get());
    }

    public static void main(String[] args) throws Throwable {
        outer = SCOPE.invoke("outer");
        inner = SCOPE.invoke("inner");
        nesting();
        pinning();
        invalidation();
        unloading();
    }
}
