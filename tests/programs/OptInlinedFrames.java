// gc-stress: 20000

import static support.Hot.*;
import static support.Report.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Whatever looks at the stack sees inlined frames, with their lines, whether it is itself hot or cold. */
public class OptInlinedFrames {
    static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    static List<String> ours(StackTraceElement[] frames) {
        List<String> names = new ArrayList<>();
        for (StackTraceElement frame : frames) {
            if (frame.getMethodName().startsWith("lambda$")) break;
            if (frame.getClassName().startsWith("Opt")) names.add(frame.getMethodName() + ":" + frame.getLineNumber());
        }
        return names;
    }

    static class Inner {
        static int fail(int kind, int[] array, Object object) {
            if (kind == 1) throw new IllegalStateException();
            int sum = array[kind & 2];
            sum += 12 / (kind - 4);
            sum += ((String) object).length();
            return sum + new int[8 - kind].length;
        }
        static Class<?> caller() { return WALKER.getCallerClass(); }
        static Class<?> lookup() { return MethodHandles.lookup().lookupClass(); }
    }

    static class Middle {
        final int result;
        Middle(int kind, int[] array, Object object) {
            result = Inner.fail(kind, array, object);
        }
        static Class<?> caller() { return Inner.caller(); }
    }

    static int outer(int kind, int[] array, Object object) {
        return new Middle(kind, array, object).result;
    }

    /** Two copies of one callee, which differ only in their caller's line. */
    static int twice(int first, int second) {
        int sum = outer(first, new int[1], "");
        return sum + outer(second, new int[1], "");
    }

    static Throwable made(int depth) {
        if (depth == 0) return new Throwable();
        return depth % 2 == 0
            ? made(depth - 1)
            : made(depth - 1);
    }

    static int walk(int n) {
        return n % 64 != 0 ? 0 : WALKER.walk(frames -> frames.limit(2).mapToInt(f -> f.getLineNumber() * f.getMethodName().length()).sum());
    }

    static int walkFromCallee(int n) { return walk(n) + 1; }

    static volatile boolean stop;
    static volatile int turns;

    static void pause(int millis) throws InterruptedException { if (turns++ % 2 == 0 && millis >= 0) Thread.sleep(millis); }
    static void sleeper(int millis) throws InterruptedException { pause(millis); }

    static int spin() { return turns++; }
    static void spinner() { while (!stop) spin(); }

    static void trace(String label, Action action) {
        Throwable thrown = thrownBy(action);
        show(label, thrown.getClass().getSimpleName(), ours(thrown.getStackTrace()));
    }

    public static void main(String[] args) throws Throwable {
        int[] one = {1};
        Action[] failures = {
            () -> outer(1, one, ""), () -> outer(2, one, ""), () -> outer(0, null, ""), () -> outer(4, one, ""),
            () -> outer(0, one, one), () -> outer(0, one, null), () -> outer(9, one, ""), () -> twice(2, 0), () -> twice(0, 2),
        };
        for (Action failure : failures) {
            warm(n -> n % 2 == 0 ? outer(0, one, "text") : twice(0, 0));
            trace("first failure", failure);
        }
        show("frequent failures", warm(n -> n % 13 != 0 ? twice(0, 0) : ours(thrownBy(failures[n % 9]).getStackTrace()).hashCode()));
        show("recursion", warm(n -> n % 16 == 0 ? ours(made(n % 5).getStackTrace()).hashCode() : 0), ours(made(3).getStackTrace()));
        show("walker", warm(n -> walkFromCallee(n)));
        show("caller", warm(n -> n % 8 != 0 || Middle.caller() == Middle.class ? 0 : 1));
        show("lookup", warm(n -> Inner.lookup() == Inner.class ? 0 : 1));

        Method hidden = OptStranger.class.getDeclaredMethod("hidden");
        show("access", warm(n -> n % 8 == 0 ? OptStranger.call(hidden) : 0));
        failsWith("access from outside", () -> hidden.invoke(null));

        Thread sleeping = start(() -> {
            warm(n -> { sleeper(n % 1000 == 0 ? 0 : -1); return 0; });
            stop = true;
            thrownBy(() -> sleeper(600_000));
        });
        while (!stop) Thread.sleep(1);
        awaitState(sleeping, Thread.State.TIMED_WAITING);
        show("another thread", ours(sleeping.getStackTrace()));
        sleeping.interrupt();
        sleeping.join();

        stop = false;
        Thread spinning = start(() -> spinner());
        while (turns < 10 * TURNS) Thread.sleep(10);
        List<String> frames = ours(spinning.getStackTrace());
        show("a running thread", frames.get(frames.size() - 1), frames.size() <= 2);
        stop = true;
        spinning.join();
    }
}

class OptStranger {
    private static int hidden() { return 7; }
    static int call(Method method) throws Exception { return (Integer) method.invoke(null); }
}
