import static support.Report.*;

import java.util.concurrent.CountDownLatch;

/** What initialises a class, in which order, and what follows a failure. */
public class ClassInitialisation {
    static int note(String what) { show("init", what); return 1; }

    interface Plain { int X = note("Plain"); }
    interface WithDefault { int X = note("WithDefault"); default void method() {} }
    interface Sub extends WithDefault { int Y = note("Sub"); }
    static class Parent { static int inherited = note("Parent"); }
    static class Child extends Parent implements Plain, Sub { static { note("Child"); } }
    static class Lazy { static final String CONSTANT = "constant"; static { note("Lazy"); } }
    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }
    static class Broken { static int value = 1 / (note("Broken") - 1); static void call() {} }
    static class BrokenChild extends Broken {}
    static class Fatal { static { if (note("Fatal") == 1) throw new AssertionError("as is"); } }
    static class Late { static int value = note("Late") + 4; }

    static class HotInside {
        static int calls;
        static final int LAST;
        static int peek() { calls++; return LAST; }
        static {
            for (int i = 0; i < 5000; i++) peek();
            LAST = note("HotInside") + 8;
        }
    }

    static final CountDownLatch entered = new CountDownLatch(1);

    /** Its method is compiled while it initialises, and other threads must still wait. */
    static class Slow {
        static int value;
        static int get() { return value; }
        static {
            for (int i = 0; i < 5000; i++) readSlow();
            entered.countDown();
            try { Thread.sleep(100); } catch (InterruptedException e) { throw new Error(e); }
            value = note("Slow") + 41;
        }
    }

    static int readSlow() { return Slow.get(); }

    static int rarely(boolean now) { return now ? Late.value : 0; }

    public static void main(String[] args) throws Exception {
        show("no trigger", Lazy.CONSTANT, new Lazy[1].length, Lazy.class.getName(), (Object) args instanceof Lazy,
                Class.forName(Lazy.class.getName(), false, Lazy.class.getClassLoader()) == Lazy.class);
        show("inherited static", Child.inherited);
        new Child();
        show("interface field", Sub.Y);
        Class.forName(Lazy.class.getName());
        show("cycle", Ping.value, Pong.value);
        attempt("first use", () -> Broken.value);
        for (int i = 0; i < 2; i++) show("later use", thrownBy(() -> Broken.call()));
        failsWith("subclass", () -> new BrokenChild());
        fails("an Error is not wrapped", () -> new Fatal());
        show("afterwards", thrownBy(() -> new Fatal()));
        show("final read while hot", HotInside.peek(), HotInside.calls);
        for (int i = 0; i < 5000; i++) rarely(false);
        show("from warm code", rarely(true));
        Thread first = start(() -> readSlow());
        entered.await();
        inParallel(3, () -> show("waited", readSlow()));
        first.join();
    }
}
