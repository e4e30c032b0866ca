// options: -Xmx32m
// gc-stress: 50000

import static support.Report.*;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** OutOfMemoryError can be caught, and the heap is as good as new afterwards. */
public class FullHeap {
    static final class Node {
        final Node next;
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n;
        Node(Node next) { this.next = next; }
    }

    static Object sink;

    static void fillWithNodes() {
        Node head = null;
        while (true) head = new Node(head);
    }

    static void fillWithArrays(int length) {
        List<long[]> all = new ArrayList<>();
        while (true) all.add(new long[length]);
    }

    public static void main(String[] args) throws Throwable {
        show("limit", Runtime.getRuntime().maxMemory() <= 32 << 20, Runtime.getRuntime().maxMemory() >= 24 << 20);
        for (int round = 0; round < 2; round++) {
            fails("small objects", () -> fillWithNodes());
            fails("arrays", () -> fillWithArrays(1000));
            fails("large arrays", () -> fillWithArrays(300_000));
        }
        fails("one array", () -> sink = new long[100_000_000]);
        fails("longest array", () -> sink = new long[Integer.MAX_VALUE]);
        fails("two dimensions", () -> sink = new byte[1000][1 << 20]);
        fails("in the library", () -> { for (StringBuilder text = new StringBuilder("x"); ; ) text.append(text); });
        start(() -> fails("another thread", () -> fillWithNodes())).join();
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[400_000]));
        show("soft references gave way", cache.stream().anyMatch(entry -> entry.get() == null));
        cache.clear();
        for (int i = 0; i < 20; i++) sink = new byte[6 << 20];
        sink = null;
        show("half the heap in one piece", new byte[16 << 20].length);
    }
}
