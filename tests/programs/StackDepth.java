// options: -Xmx1g
// gc-stress: 200000

import static support.Report.*;

/** A recursion gets at least as deep as in HotSpot's interpreter, and a runaway one ends before it has filled the heap. */
public class StackDepth {
    static int depth;

    static int walk(String path) {
        depth++;
        return walk(path.concat("/dir")) + path.length();
    }

    static long sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }

    static void plain() {
        depth++;
        plain();
    }

    static int depthWith(long stackSize) throws InterruptedException {
        depth = 0;
        Thread thread = new Thread(null, () -> thrownBy(StackDepth::plain), "deep", stackSize);
        thread.start();
        thread.join();
        return depth;
    }

    public static void main(String[] args) throws Throwable {
        failsWith("runaway", () -> walk(""));
        show("deep enough", sum(9000));
        int first = 0, deepest = 0;
        for (int i = 0; i < 8; i++) {
            depth = 0;
            thrownBy(StackDepth::plain);
            if (i == 0) first = depth;
            deepest = Math.max(deepest, depth);
        }
        show("again and again", deepest < 100_000, first > 10_000);
int small = depthWith(256 << 10), usual = depthWith(1 << 20), large = depthWith(16 << 20);
        show("by the stack's size", small > 1000, usual > 10_000 && usual < 100_000, large > 4 * usual);
    }
}
