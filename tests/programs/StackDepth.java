// options: -Xmx1g -XX:CompileThresholdScaling=1000
// gc-stress: 200000

import static support.Report.*;

/**
 * A recursion gets as deep as in HotSpot's interpreter, in which the option keeps HotSpot, and a runaway one ends before it
 * has filled the heap.
 */
public class StackDepth {
    static int depth;

    static int walk(String path) {
        depth++;
        return walk(path.concat("/dir")) + path.length();
    }

    static long sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }

    static int take(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l) { return 0; }

    static int wide(int n) {
        if (n < 0) return take(sum(0), sum(1), sum(2), sum(3), sum(4), sum(5), sum(6), sum(7), sum(8), sum(9), sum(10), sum(11));
        return n == 0 ? 0 : wide(n - 1) + 1;
    }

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
        Class.forName("java.util.TreeMap", false, new ClassLoader() {
            @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
                depth = 0;
                thrownBy(StackDepth::plain);
                show("inside a loader", depth < 100_000);
                return super.loadClass(name);
            }
        });
        int first = 0, deepest = 0;
        for (int i = 0; i < 8; i++) {
            depth = 0;
            thrownBy(StackDepth::plain);
            if (i == 0) first = depth;
            deepest = Math.max(deepest, depth);
        }
        show("again and again", deepest < 100_000, first > 9000);
int small = depthWith(256 << 10), usual = depthWith(1 << 20), large = depthWith(16 << 20);
        show("by the stack's size", small > 1000, usual > 9000 && usual < 100_000, large > 4 * usual);
    }
}
