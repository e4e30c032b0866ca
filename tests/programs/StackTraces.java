// stderr: compare
// exit: 1

import static support.Report.*;

import java.util.stream.Collectors;

/** Frames and line numbers in every tier, and the report of an uncaught exception. */
public class StackTraces {
    interface Greeter { default Throwable greet() { return new Throwable(); } }

    static class Failure extends RuntimeException {
        Failure(String message, Throwable cause) { super(message, cause); }
    }

    static class Made implements Greeter {
        static final Throwable IN_INITIALISER = new Throwable();
        final Throwable inConstructor = new Throwable();
    }

    static int leaf(int[] array, int divisor) {
        int value = array[0];
        return value
                / divisor;
    }

    static int middle(int[] array, int divisor) {
        return leaf(array, divisor) + 1;
    }

    static StackTraceElement[] traceOf(int[] array, int divisor) {
        try {
            middle(array, divisor);
            return null;
        } catch (RuntimeException e) {
            return e.getStackTrace();
        }
    }

    static int depthAt(int depth) {
        return depth == 0 ? new Throwable().getStackTrace().length : depthAt(depth - 1);
    }

    static void wrap() {
        try {
            middle(new int[1], 0);
        } catch (ArithmeticException e) {
            Failure failure = new Failure("wrapped", e);
            failure.addSuppressed(new Error("aside"));
            throw failure;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2000; i++) middle(new int[] {i}, 1);
        show("null", (Object) traceOf(null, 1));
        show("bounds", (Object) traceOf(new int[0], 1));
        show("zero", (Object) traceOf(new int[1], 0));
        show("initialiser", (Object) Made.IN_INITIALISER.getStackTrace());
        show("constructor", (Object) new Made().inConstructor.getStackTrace());
        show("default method", (Object) new Made().greet().getStackTrace());
        show("refilled", (Object) Made.IN_INITIALISER.fillInStackTrace().getStackTrace());
        show("depth", depthAt(10), depthAt(1500));
        show("current thread", Thread.currentThread().getStackTrace()[1]);
        try {
            System.arraycopy(args, 0, args, 0, 1);
        } catch (IndexOutOfBoundsException e) {
            StackTraceElement top = e.getStackTrace()[0];
            show("native", top, top.isNativeMethod(), top.getModuleName(), e.getStackTrace()[1].getClassLoaderName());
        }
        show("walker", walk(3));
        show("caller", caller());
        wrap();
    }

    static String walk(int depth) {
        if (depth > 0) return walk(depth - 1);
        return StackWalker.getInstance().walk(frames ->
                frames.map(frame -> frame.getMethodName() + ":" + frame.getLineNumber()).collect(Collectors.joining(" ")));
    }

    static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }
}
