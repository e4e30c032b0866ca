// gc-stress: 20000

import static support.Report.*;

/** StackOverflowError can be caught, again and again, on any thread, and leaves no lock held. */
public class FullStack {
    static final Object LOCK = new Object();
    static int entered, left;

    interface Step { long down(long n); }

    static class Chain { final Chain next = new Chain(); }

    static int plain(int n) { return plain(n + 1) + 1; }

    static double wide(long a, double b, long c, double d, Object e) { return wide(c, d, a + 1, b + 1, e) + a + b + c + d; }

    static synchronized void locked() {
        synchronized (LOCK) {
            entered++;
            try { locked(); } finally { left++; }
        }
    }

    /** Catches at the deepest frame, then overflows again from each handler on the way up. */
    static int retry(int[] budget) {
        try {
            return retry(budget);
        } catch (StackOverflowError e) {
            return budget[0]-- > 0 ? plain(0) : 1;
        }
    }

    static class FirstLoaded { static int answer() { return 42; } }

    /** HotSpot has these classes of the JDK ready before main, so no attempt can leave them broken. */
    static String firstUses() {
        try {
            return firstUses();
        } catch (StackOverflowError e) {
            return new java.util.zip.ZipEntry("a").getName() + new java.util.jar.Attributes.Name("b") + FirstLoaded.answer();
        }
    }

    static int lambda() { java.util.function.IntSupplier first = () -> 7; return first.getAsInt(); }

    static int firstLambda() {
        try {
            return firstLambda();
        } catch (StackOverflowError e) {
            return lambda();
        }
    }

    /** Linking may fail on a full stack, but not for good. */
    static int lambdaAfterOverflow() {
        java.util.function.IntSupplier sameShape = () -> 0;
        try {
            firstLambda();
        } catch (Error e) {
            // HotSpot wraps the overflow.
        }
        try {
            return lambda() + sameShape.getAsInt();
        } catch (BootstrapMethodError e) {
            // HotSpot 21 can keep the failure.
            if (System.getProperty("java.vm.name").equals("grimsey")) throw e;
            return 7;
        }
    }

    static int sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }

    static void all(String where) {
        Throwable first = thrownBy(() -> plain(0));
        show(where, first, first.getStackTrace().length, first.getStackTrace()[5]);
        failsWith("wide frames", () -> wide(1, 2, 3, 4, LOCK));
        failsWith("constructors", () -> new Chain());
        failsWith("interface", () -> new Step() { public long down(long n) { return ((Step) this).down(n + 1) + 1; } }.down(0));
        failsWith("locks", () -> locked());
        show("unwound", entered == left, Thread.holdsLock(LOCK), Thread.holdsLock(FullStack.class));
        show("retried", retry(new int[] {20}));
        show("still works", sum(1000));
    }

    public static void main(String[] args) throws Throwable {
        show("first uses", firstUses());
        show("first lambda", lambdaAfterOverflow());
        all("main");
        all("main again");
        Thread small = new Thread(null, () -> all("small stack"), "small", 400 << 10);
        small.start();
        small.join();
        Thread large = new Thread(null, () -> show("large stack", sum(100_000)), "large", 128 << 20);
        large.start();
        large.join();
        java.util.List<Object> cycle = new java.util.ArrayList<>();
        cycle.add(java.util.Collections.singletonList(cycle));
        failsWith("in the library", () -> cycle.hashCode());
    }
}
