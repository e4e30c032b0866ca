import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.VarHandle;

/** Loops over memory segments, beside the same loops over arrays. The times are for one element. */
public class Segments {
    static final int COUNT = 4096;
    static final int REPEATS = 50;
    static final int SUM = COUNT * (COUNT - 1) / 2;
    static final StructLayout PAIR = MemoryLayout.structLayout(JAVA_INT.withName("x"), JAVA_INT.withName("y"));
    static final VarHandle Y = PAIR.arrayElementVarHandle(MemoryLayout.PathElement.groupElement("y"));

    interface Loop {
        int run();
    }

    static void time(String name, int count, int result, Loop loop) throws Throwable {
        Measure.time(name, count * REPEATS, (long) result * REPEATS, unused -> {
            long sum = 0;
            for (int i = 0; i < REPEATS; i++) sum += loop.run();
            return sum;
        });
    }

    static int sum(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i];
        return sum;
    }

    static int sumByInt(MemorySegment segment, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static int sumByLong(MemorySegment segment) {
        int sum = 0;
        for (long i = 0; i < segment.byteSize() / 4; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static int sumByOffset(MemorySegment segment) {
        int sum = 0;
        for (long offset = 0; offset < segment.byteSize(); offset += 4) sum += segment.get(JAVA_INT, offset);
        return sum;
    }

    static int sumOnHeap(MemorySegment segment, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static int sumOfField(MemorySegment pairs, long count) {
        int sum = 0;
        for (long i = 0; i < count; i++) sum += (int) Y.get(pairs, 0L, i);
        return sum;
    }

    static int scale(int[] from, int[] to) {
        for (int i = 0; i < from.length; i++) to[i] = 3 * from[i] + 1;
        return to[COUNT - 1];
    }

    static int scale(MemorySegment from, MemorySegment to, int count) {
        for (int i = 0; i < count; i++) to.setAtIndex(JAVA_INT, i, 3 * from.getAtIndex(JAVA_INT, i) + 1);
        return to.getAtIndex(JAVA_INT, COUNT - 1);
    }

    public static void main(String[] arguments) throws Throwable {
        int[] array = java.util.stream.IntStream.range(0, COUNT).toArray(), scaled = new int[COUNT];
        MemorySegment confined = Arena.ofConfined().allocateFrom(JAVA_INT, array);
        MemorySegment shared = Arena.ofShared().allocateFrom(JAVA_INT, array);
        MemorySegment target = Arena.ofAuto().allocate(JAVA_INT, COUNT), heap = MemorySegment.ofArray(array);
        time("sum of an array", COUNT, SUM, () -> sum(array));
        time("sum of a segment, int counter", COUNT, SUM, () -> sumByInt(confined, COUNT));
        time("sum of a segment, long counter", COUNT, SUM, () -> sumByLong(shared));
        time("sum of a segment, by offset", COUNT, SUM, () -> sumByOffset(confined));
        time("sum of a field of structs", COUNT / 2, COUNT * COUNT / 4, () -> sumOfField(shared, COUNT / 2));
        time("sum of a heap segment", COUNT, SUM, () -> sumOnHeap(heap, COUNT));
        time("scaling an array", COUNT, 3 * COUNT - 2, () -> scale(array, scaled));
        time("scaling a segment", COUNT, 3 * COUNT - 2, () -> scale(confined, target, COUNT));
    }
}
