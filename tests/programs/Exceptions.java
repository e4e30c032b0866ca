// gc-stress: 5000

import static support.Report.*;

import java.util.ArrayList;
import java.util.List;

/** Handlers, finally blocks, suppression, and the exceptions that instructions raise. */
public class Exceptions {
    static class Box { int field; long wide; void touch() {} }

    static class Resource implements AutoCloseable {
        final String name;
        Resource(String name) { this.name = name; }
        @Override public void close() { throw new IllegalStateException("closing " + name); }
    }

    static Box nothing;
    static int zero;

    static int overridden() {
        try { throw new Error(); } finally { return 2; }
    }

    static List<String> order(int kind) {
        List<String> steps = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            try {
                try {
                    if (kind == 0) continue;
                    if (kind == 1) break;
                    if (kind == 2) throw new IllegalArgumentException();
                    if (kind == 3) throw new UnsupportedOperationException();
                    if (kind == 4) throw new AssertionError();
                    return steps;
                } catch (IllegalArgumentException | ArithmeticException e) {
                    steps.add("inner");
                    throw new IllegalStateException(e);
                } finally {
                    steps.add("finally");
                }
            } catch (RuntimeException e) {
                steps.add(e.getClass().getSimpleName());
            } catch (Throwable e) {
                steps.add("throwable");
            }
        }
        return steps;
    }

    /** The handler must see each local as it was at the instruction that threw. */
    static String localsAtThrow(int[] array, int divisor, Object text) {
        int step = 0;
        long wide = 1;
        double real = 0.5;
        try {
            step = 1; wide <<= 40;
            step += array[1]; real *= 3;
            step += 10 / divisor; wide++;
            step += ((String) text).length(); real = -real;
        } catch (RuntimeException e) {
            return e.getClass().getSimpleName() + " " + step + " " + wide + " " + real;
        }
        return step + " " + wide + " " + real;
    }

    static synchronized void throwFrom(int depth) {
        if (depth == 0) throw new IllegalStateException("deep");
        throwFrom(depth - 1);
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            show("finally wins", overridden());
            for (int kind = 0; kind < 6; kind++) show("order " + kind, order(kind));
            int[] two = {1, 2};
            show("locals", localsAtThrow(null, 1, ""), localsAtThrow(new int[1], 1, ""), localsAtThrow(two, 0, ""),
                    localsAtThrow(two, 2, 3), localsAtThrow(two, 2, "abc"));
            fails("through 200 frames", () -> throwFrom(200));
            show("lock released", !Thread.holdsLock(Exceptions.class));
            Throwable first = thrownBy(() -> {
                try (Resource a = new Resource("a"); Resource b = new Resource("b")) { throw new Exception("body"); }
            });
            show("suppressed", first, first.getSuppressed());
            attempt("get", () -> nothing.field);
            attempt("put", () -> nothing.wide = 1);
            fails("call", () -> nothing.touch());
            fails("interface call", () -> ((Runnable) nothing).run());
            fails("lock", () -> { synchronized (nothing) { zero = 0; } });
            fails("throw", () -> { throw null; });
            attempt("unbox", () -> (int) (Integer) (Object) nothing);
            attempt("divide", () -> 1 / zero);
            attempt("long remainder", () -> 1L % zero);
            attempt("cast in java.base", () -> (String) (Object) zero);
            attempt("cast across loaders", () -> (Runnable) new Box());
            attempt("cast of an array", () -> (long[]) (Object) two);
            attempt("cast in the program", () -> (Resource) (Object) new Box());
            attempt("clone", () -> new Exceptions().clone());
        });
    }
}
