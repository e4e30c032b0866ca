import static jdk.incubator.vector.VectorOperators.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import jdk.incubator.vector.*;

/** Loops in the Vector API, with the preferred species. The time is for one element. */
public class Vectors {
    static final int SIZE = 4000, ROUNDS = 200;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
    static final VectorSpecies<Byte> QUARTER = VectorSpecies.of(byte.class, VectorShape.forBitSize(INTS.vectorBitSize() / 4));
    static final VectorShuffle<Integer> BACKWARDS = VectorShuffle.fromOp(INTS, i -> INTS.length() - 1 - i);

    static final float[] x = new float[SIZE], y = new float[SIZE], z = new float[SIZE];
    static final int[] ints = new int[SIZE], reversed = new int[SIZE];
    static final long[] words = new long[SIZE];
    static final byte[] text = new byte[SIZE];
    static final MemorySegment segment = Arena.global().allocate(ValueLayout.JAVA_INT, SIZE);

    interface Kernel {
        long run(int size);
    }

    static long dotProduct(int size) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < FLOATS.loopBound(size); i += FLOATS.length()) {
            sum = FloatVector.fromArray(FLOATS, x, i).fma(FloatVector.fromArray(FLOATS, y, i), sum);
        }
        return (long) sum.reduceLanes(ADD);
    }

    static long scaleUnderMask(int size) {
        for (int i = 0; i < size - 3; i += FLOATS.length()) {
            VectorMask<Float> mask = FLOATS.indexInRange(i, size - 3);
            FloatVector.fromArray(FLOATS, x, i, mask).mul(3).add(FloatVector.fromArray(FLOATS, y, i, mask)).intoArray(z, i, mask);
        }
        return (long) z[size - 4];
    }

    static long countCommas(int size) {
        int count = 0;
        for (int i = 0; i < BYTES.loopBound(size - 32); i += BYTES.length()) {
            count += ByteVector.fromArray(BYTES, text, i).eq((byte) ',').trueCount();
        }
        return count;
    }

    static long squaresOfBytes(int size) {
        IntVector sum = IntVector.zero(INTS);
        for (int i = 0; i < QUARTER.loopBound(size); i += QUARTER.length()) {
            Vector<Integer> wide = ByteVector.fromArray(QUARTER, text, i).convertShape(B2I, INTS, 0);
            sum = sum.add(wide.mul(wide));
        }
        return sum.reduceLanes(ADD);
    }

    static long clampAndReverse(int size) {
        for (int i = 0; i < INTS.loopBound(size); i += INTS.length()) {
            IntVector next = IntVector.fromArray(INTS, ints, i);
            next.blend(100, next.compare(GT, 100)).rearrange(BACKWARDS).intoArray(reversed, size - i - INTS.length());
        }
        return reversed[size - 1] + reversed[0];
    }

    static long countBits(int size) {
        LongVector sum = LongVector.zero(LONGS);
        for (int i = 0; i < LONGS.loopBound(size); i += LONGS.length()) {
            sum = sum.add(LongVector.fromArray(LONGS, words, i).lanewise(BIT_COUNT));
        }
        return sum.reduceLanes(ADD);
    }

    static long maximumOfSegment(int size) {
        IntVector most = IntVector.zero(INTS);
        for (long at = 0; at < 4L * size; at += INTS.vectorByteSize()) {
            most = most.max(IntVector.fromMemorySegment(INTS, segment, at, ByteOrder.nativeOrder()));
        }
        return most.reduceLanes(MAX);
    }

    static void time(String name, long result, Kernel kernel) throws Throwable {
        Measure.time(name, SIZE * ROUNDS, result * ROUNDS, count -> {
            long sum = 0;
            for (int done = 0; done < count; done += SIZE) sum += kernel.run(SIZE);
            return sum;
        });
    }

    public static void main(String[] args) throws Throwable {
        Arrays.fill(x, 2);
        Arrays.fill(y, 3);
        Arrays.fill(words, 0x7000_0000_0000_0101L);
        Arrays.fill(text, (byte) ',');
        Arrays.setAll(ints, i -> i);
        segment.copyFrom(MemorySegment.ofArray(ints));
        time("dot product", 6 * SIZE, Vectors::dotProduct);
        time("scaling under a mask", 9, Vectors::scaleUnderMask);
        time("counting a byte", SIZE - 32, Vectors::countCommas);
        time("squares of bytes", ',' * ',' * SIZE, Vectors::squaresOfBytes);
        time("clamping and reversing", 100, Vectors::clampAndReverse);
        time("counting bits", 5 * SIZE, Vectors::countBits);
        time("maximum of a segment", SIZE - 1, Vectors::maximumOfSegment);
    }
}
