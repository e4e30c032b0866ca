// since: 21
// preview
// forms: class
// gc-stress: 20000
import static java.lang.foreign.ValueLayout.*;
import static support.Hot.warm;
import static support.Report.*;

import java.lang.foreign.*;
import java.util.Arrays;

/** Loops over segments lose their checks and run in vectors. Each then meets what one of those checks is for. */
public class OptSegments {
    static final int COUNT = 40;

    static int sum(MemorySegment segment, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static long sumDown(MemorySegment segment, long from, long base) {
        long sum = 0;
        for (long i = from; i >= 0; i--) sum = 3 * sum + segment.get(JAVA_LONG, base + 8 * i);
        return sum;
    }

    static void count(MemorySegment segment, long from, long to) {
        for (long offset = from; offset < to; offset += 4) segment.set(JAVA_INT, offset, (int) offset);
    }

    /** The offset is an int, which can wrap round. */
    static int sumWrapping(MemorySegment segment, int count, int start) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += segment.get(JAVA_BYTE, (long) (start + i) - start);
        return sum;
    }

    static void increment(MemorySegment from, MemorySegment to) {
        for (int i = 0; i < to.byteSize(); i++) to.set(JAVA_BYTE, i, (byte) (from.get(JAVA_BYTE, i) + 1));
    }

    static void halve(MemorySegment from, float[] to, int shift) {
        for (int i = 0; i < COUNT - shift; i++) to[i + shift] = from.getAtIndex(JAVA_FLOAT, i) / 2;
    }

    static int storeAndLoad(MemorySegment segment, int[] array, int value) {
        int before = array[1];
        segment.setAtIndex(JAVA_INT, 1, value);
        return array[1] - before;
    }

    static int sumAndClose(Arena arena, MemorySegment segment, int last) {
        int sum = 0;
        for (int i = 0; i < COUNT; i++) {
            sum += segment.getAtIndex(JAVA_INT, i);
            if (i == last) arena.close();
        }
        return sum;
    }

    /** Gets a copy of its loop for each pair of classes that it has seen. */
    static int subtract(MemorySegment from, MemorySegment to, int count) {
        int i = 0;
        for (; i < count && from.get(JAVA_BYTE, i) != 99; i++) {
            to.set(JAVA_BYTE, i, (byte) (to.get(JAVA_BYTE, i) - from.get(JAVA_BYTE, count - i) + i));
        }
        return i;
    }

    static MemorySegment numbers(Arena arena) {
        MemorySegment segment = arena.allocate(4 * COUNT, 8);
        count(segment, 0, segment.byteSize());
        return segment;
    }

    static void overlap(MemorySegment bytes) {
        for (int distance : new int[] {-17, -16, -15, -1, 0, 1, 15, 16, 17}) {
            increment(bytes.fill((byte) 0).asSlice(20), bytes.asSlice(20 + distance, 100));
            show("at a distance of " + distance, Arrays.hashCode(bytes.toArray(JAVA_BYTE)));
        }
    }

    public static void main(String[] arguments) throws Throwable {
        Arena arena = Arena.ofConfined(), closed = Arena.ofShared();
        MemorySegment own = numbers(arena), shared = numbers(closed);
        MemorySegment bytes = arena.allocate(160), heap = MemorySegment.ofArray(new byte[160]);
        int[] ints = new int[2];
        float[] floats = new float[COUNT];
        MemorySegment ofInts = MemorySegment.ofArray(ints), ofFloats = MemorySegment.ofArray(floats);
        show("warm", warm(turn -> {
            count(own, 0, 4 * COUNT);
            increment(bytes, bytes);
            halve(ofFloats, floats, 0);
            return sum(turn % 2 == 0 ? own : shared, turn % 3, COUNT) + sumDown(own, COUNT / 2 - 2, 8)
                    + sumWrapping(bytes, 50, turn) + storeAndLoad(ofInts, ints, 3 * turn) + sumAndClose(arena, own, -1);
        }));

        MemorySegment[] kinds = {bytes, heap};
        show("two kinds", warm(turn -> subtract(kinds[turn & 1], kinds[turn >> 1 & 1], 20)));
        show("a third", subtract(MemorySegment.ofArray(new long[4]), heap, 20), subtract(bytes, ofFloats, 20));
        show("none", subtract(null, heap, 0));
        overlap(bytes);
        overlap(heap);
        Arrays.fill(floats, 1024);
        halve(ofFloats, floats, 1);
        show("an array and a segment of it", floats[1], floats[5], floats[COUNT - 1]);
        failsWith("no turns, out of bounds", () -> sum(own, 100, 100));
        failsWith("past the end", () -> count(own.fill((byte) 0), 4, 4 * COUNT + 1));
        show("what was stored before that", sum(own, 0, COUNT));
        failsWith("before the start", () -> sum(own, -1, 5));
        failsWith("far past the end", () -> count(own, 0, Long.MAX_VALUE));
        failsWith("an offset that wraps", () -> sumDown(own, 1L << 61, 0));
        failsWith("an int that wraps", () -> sumWrapping(bytes, 50, Integer.MAX_VALUE - 20));
        failsWith("an odd base", () -> sumDown(own, 3, 4));
        failsWith("an odd slice", () -> sum(own.asSlice(2), 0, 30));
        show("read-only is refused", thrownBy(() -> count(own.asReadOnly(), 0, 4 * COUNT)) != null);
        start(() -> failsWith("another thread", () -> sum(own, 0, COUNT))).join();
        start(() -> show("another thread, shared", sum(shared, 0, COUNT))).join();
        closed.close();
        failsWith("closed", () -> sum(shared, 0, COUNT));
        failsWith("closed on the way", () -> sumAndClose(arena, own, 20));
    }
}
