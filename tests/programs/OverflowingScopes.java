// since: 25
// options: -Xss256k
import static support.Report.*;

/** A stack that overflows anywhere in the binding or unbinding of a scoped value leaves the outer binding in place. */
public class OverflowingScopes {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static int wrong, overflows;

    static void descend(int depth) {
        if (DEPTH.get() != depth) wrong++;
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(depth + 1));
        } catch (StackOverflowError error) {
            overflows++;
        }
        if (DEPTH.get() != depth) wrong++;
    }

    /** Each further frame moves the place at which the stack ends. */
    static void beneath(int frames) {
        if (frames == 0) descend(0); else beneath(frames - 1);
    }

    static void attempt() {
        for (int frames = 0; frames < 40; frames++) {
            int padding = frames;
            ScopedValue.where(DEPTH, 0).run(() -> beneath(padding));
        }
        show("wrong bindings, overflowed, still bound", wrong, overflows > 0, DEPTH.isBound());
    }

    public static void main(String[] args) throws InterruptedException {
        // The classes that this needs must not be initialised on a full stack.
        ScopedValue.where(DEPTH, 0).run(() -> DEPTH.get());
        attempt();
        Thread.startVirtualThread(OverflowingScopes::attempt).join();
    }
}
