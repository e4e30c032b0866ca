import static jdk.incubator.vector.VectorOperators.*;

import jdk.incubator.vector.*;

/** What the optimiser makes of the Vector API, in the comments that {@code jit/passes.rs} reads. */
public class VectorApi {
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_64;
    static float[] floats = new float[64];
    static byte[] bytes = new byte[64];
    static FloatVector kept = FloatVector.zero(FLOATS);

    // 0: New
    // 0: Call
    // in loops: Packed MultiplyAdd Float
    public static int dotProduct(int count) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < count; i += 8) sum = FloatVector.fromArray(FLOATS, floats, i).fma(sum, sum);
        return (int) sum.reduceLanes(ADD);
    }

    // 0 in loops: New
    // 2: New
    // 1: Unwrap
    public static int fromAndToAField(int count) {
        FloatVector sum = kept;
        for (int i = 0; i < count; i += 8) {
            if (floats[i] == i) sum = sum.add(1); else sum = sum.mul(2);
        }
        kept = sum;
        return count;
    }

    // 0: New
    // in loops: Packed Convert Byte Int
    // in loops: Packed SignBits Int
    public static int widenedAndCounted(int count) {
        int negative = 0;
        for (int i = 0; i < count; i += 8) {
            negative += ByteVector.fromArray(BYTES, bytes, i).castShape(IntVector.SPECIES_256, 0).compare(LT, 0).trueCount();
        }
        return negative;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 60; round++) {
            dotProduct(64);
            fromAndToAField(64);
            widenedAndCounted(64);
        }
    }
}
