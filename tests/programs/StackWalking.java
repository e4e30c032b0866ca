// gc-stress: 5000
// invokedynamic: keep

import static java.lang.StackWalker.Option.*;
import static support.Report.*;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.stream.Stream;

/** StackWalker: frames, batches, walks inside walks, and who counts as a caller. */
public class StackWalking {
    static final StackWalker PLAIN = StackWalker.getInstance(), CLASSES = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    interface Walks { default StackFrame top() { return CLASSES.walk(Stream::findFirst).get(); } }

    static class Asker implements Walks {
        final List<String> made = names(PLAIN, 2);

        static Class<?> caller() { return CLASSES.getCallerClass(); }
        static Class<?> lookup() throws Exception {
            return ((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass();
        }
    }

    static List<String> names(StackWalker walker, int count) {
        return walker.walk(frames -> frames.skip(1).limit(count).map(StackFrame::getMethodName).toList());
    }

    static List<String> reflected(StackWalker walker) { return names(walker, 3); }

    static long depth(int more) {
        return more > 0 ? depth(more - 1) : PLAIN.walk(frames -> frames.filter(f -> f.getMethodName().equals("depth")).count());
    }

    static void callers() throws Throwable {
        Asker asker = new Asker();
        StackFrame top = asker.top();
        show("frame", top, top.getDeclaringClass(), top.getMethodType(), top.getDescriptor(), top.getFileName(),
                top.getLineNumber(), top.isNativeMethod(), asker.made);
        show("batches", depth(0), depth(6), depth(7), depth(1500));
        Class<?> byHandle = (Class<?>) MethodHandles.lookup()
                .findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invokeExact();
        show("caller", Asker.caller(), Asker.class.getDeclaredMethod("caller").invoke(null), byHandle, Asker.lookup());
    }

    public static void main(String[] args) throws Throwable {
        repeat(StackWalking::callers);
        for (StackWalker walker : List.of(PLAIN, StackWalker.getInstance(SHOW_REFLECT_FRAMES))) {
            show("reflection", StackWalking.class.getDeclaredMethod("reflected", StackWalker.class).invoke(null, walker));
        }
        Runnable lambda = () -> show("hidden frames", StackWalker.getInstance(SHOW_HIDDEN_FRAMES).<Object>walk(
                frames -> frames.map(StackFrame::getMethodName).filter(name -> !name.startsWith("lambda")).toList()));
        lambda.run();
        show("nested", PLAIN.<Object>walk(outer -> outer.map(frame -> frame.getMethodName() + depth(40)).toList()));
        fails("thrown inside", () -> PLAIN.walk(frames -> { throw new IllegalStateException("inside"); }));
        fails("used after", () -> PLAIN.walk(frames -> frames).count());
        fails("no classes", () -> PLAIN.walk(Stream::findFirst).get().getDeclaringClass());
        try {
            CLASSES.getCallerClass();
        } catch (IllegalCallerException expected) {
            show("no caller", expected);
        }
    }
}
