// forms: class
// modules: jdk.incubator.vector
// stderr: compare
// gc-stress: 20000

import static jdk.incubator.vector.VectorOperators.*;
import static support.Report.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import jdk.incubator.vector.*;

/** Each operation of the Vector API, for each species. Only a constant species gets vectors, so each has its own copy of a class. */
public class OptVectorApi {
    static VectorSpecies<?> next;
    static Comparison below;

    public static void main(String[] args) throws Throwable {
        below = (Comparison) VectorOperators.class.getField(Runtime.version().feature() < 24 ? "UNSIGNED_LT" : "ULT").get(null);
        byte[] file = OptVectorApi.class.getResourceAsStream("Operations.class").readAllBytes();
        for (Class<?> type : List.of(byte.class, short.class, int.class, long.class, float.class, double.class)) {
            for (int bits : new int[] {64, 128, 256}) {
                next = VectorSpecies.of(type, VectorShape.forBitSize(bits));
                if (next.length() == 1) continue;
                Class<?> copy = MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
                show(type + " " + bits, ((LongSupplier) copy.getDeclaredConstructor().newInstance()).getAsLong());
            }
        }
    }
}

@SuppressWarnings({"unchecked", "rawtypes"})
class Operations implements LongSupplier {
    static final VectorSpecies S = OptVectorApi.next;
    static final Class<?> TYPE = S.elementType();
    static final int LANES = S.length();
    static final boolean FLOATING = TYPE == float.class || TYPE == double.class;
    static final VectorSpecies BYTES = ByteVector.SPECIES_256, SHORTS = ShortVector.SPECIES_256, INTS = IntVector.SPECIES_256;
    static final VectorSpecies LONGS = LongVector.SPECIES_256, FLOATS = FloatVector.SPECIES_128, DOUBLES = DoubleVector.SPECIES_256;
    static final VectorSpecies NEIGHBOUR = S.withLanes(TYPE == int.class ? float.class : TYPE == long.class ? double.class : TYPE);
    static final Comparison BELOW = OptVectorApi.below;
    static final double[] EDGES = {0, -0.0, 1, -1, 127, -128, 255, 32767, -32768, 2147483647, -2147483648.0, 3e9, 1e30, -1e30, Double.NaN};

    final Object a = Array.newInstance(TYPE, 64), b = Array.newInstance(TYPE, 64);
    final boolean[] bits = new boolean[64];
    final int[] indices = new int[64];
    final ByteBuffer result = ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN);
    long sum;

    @Override public long getAsLong() {
        Random random = new Random(LANES);
        for (int round = 0; round < 24; round++) {
            for (int i = 0; i < 64; i++) {
                set(a, i, random);
                set(b, i, random);
                if (random.nextInt(4) == 0) Array.set(b, i, Array.get(a, i));
                bits[i] = round % 8 == 1 || round % 8 != 2 && random.nextBoolean();
                indices[i] = random.nextInt(LANES);
            }
            int at = round % 7;
            arithmetic(at);
            if (FLOATING) floating(at); else bitwise(at);
            if (!FLOATING) shifts(at, random.nextInt(200) - 100);
            comparisons(at);
            masks(at, random.nextInt(LANES + 2));
            reductions(at);
            conversions(at);
            moves(at, random.nextInt(LANES));
        }
        return sum;
    }

    static void set(Object array, int i, Random random) {
        boolean isEdge = random.nextInt(5) == 0;
        double edge = EDGES[random.nextInt(EDGES.length)], real = isEdge ? edge : random.nextGaussian() * 300;
        long whole = isEdge ? (long) edge : random.nextLong();
        if (TYPE == byte.class) Array.setByte(array, i, (byte) whole);
        else if (TYPE == short.class) Array.setShort(array, i, (short) whole);
        else if (TYPE == int.class) Array.setInt(array, i, (int) whole);
        else if (TYPE == long.class) Array.setLong(array, i, whole);
        else if (TYPE == float.class) Array.setFloat(array, i, (float) real);
        else Array.setDouble(array, i, real);
    }

    void note(long value) {
        sum = sum * 1_000_003 + value;
    }

    /** All NaNs count as one. */
    void note(Vector vector) {
        vector.reinterpretAsBytes().intoArray(result.array(), 0);
        Class<?> type = vector.elementType();
        for (int at = 0; at < vector.byteSize(); at += type == double.class ? 8 : 4) {
            if (type == double.class) note(Double.doubleToLongBits(result.getDouble(at)));
            else note(type == float.class ? Float.floatToIntBits(result.getFloat(at)) : result.getInt(at));
        }
    }

    void note(VectorMask mask) {
        for (boolean bit : mask.toArray()) note(bit ? 1 : 0);
    }

    void arithmetic(int at) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        VectorMask m = VectorMask.fromArray(S, bits, at);
        note(x.add(y));
        note(x.sub(y, m));
        note(x.mul(y));
        note(x.min(y));
        note(x.max(y));
        note(x.neg());
        note(x.lanewise(ABS, m));
        note(x.blend(y, m));
        note(x.broadcast(at));
    }

    void floating(int at) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        note(x.div(y));
        note(x.lanewise(SQRT));
        note(x.lanewise(FMA, y, S.fromArray(a, at + 1)));
        note(x.test(IS_NAN));
    }

    void bitwise(int at) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        note(x.lanewise(AND, y));
        note(x.lanewise(OR, y));
        note(x.lanewise(XOR, y));
        note(x.lanewise(NOT));
        note(x.addIndex(3));
        note(x.compare(BELOW, y));
        note(x.compare(VectorOperators.LT, y).eq(x.test(IS_NEGATIVE)));
    }

    void shifts(int at, int count) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        note(x.lanewise(LSHL, count));
        note(x.lanewise(ASHR, count));
        note(x.lanewise(LSHR, count));
        note(x.lanewise(ROL, count));
        note(x.lanewise(ROR, count));
        note(x.lanewise(LSHL, y));
        note(x.lanewise(ASHR, y));
        note(x.lanewise(LSHR, y));
        note(x.lanewise(ROR, y));
    }

    void comparisons(int at) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        note(x.compare(EQ, y));
        note(x.compare(NE, y));
        note(x.compare(LT, y));
        note(x.compare(LE, y, VectorMask.fromArray(S, bits, at)));
        note(x.compare(GT, y));
        note(x.compare(GE, y));
    }

    void masks(int at, int limit) {
        VectorMask m = VectorMask.fromArray(S, bits, at), other = S.indexInRange(0, limit);
        note(m.and(other));
        note(m.or(other).not());
        note(VectorMask.fromLong(S, sum));
        note(m.trueCount());
        note(m.firstTrue());
        note(m.lastTrue());
        note(m.toLong());
        note(m.anyTrue() ? 1 : 0);
        note(m.allTrue() ? 1 : 0);
        note(m.laneIsSet(limit % LANES) ? 1 : 0);
        note(m.cast(NEIGHBOUR));
    }

    void reductions(int at) {
        Vector x = S.fromArray(a, at);
        VectorMask m = VectorMask.fromArray(S, bits, at);
        note(x.reduceLanesToLong(MIN));
        note(x.reduceLanesToLong(MAX, m));
        // The order of a floating-point sum is open, so only these have one result.
        Vector exact = FLOATING ? S.broadcast(1).blend(2, m) : x;
        note(exact.reduceLanesToLong(ADD, m));
        note(exact.reduceLanesToLong(MUL));
        if (FLOATING) return;
        note(x.reduceLanesToLong(AND, m));
        note(x.reduceLanesToLong(XOR));
    }

    void conversions(int at) {
        Vector x = S.fromArray(a, at);
        note(x.castShape(BYTES, 0));
        note(x.castShape(SHORTS, 0));
        note(x.castShape(INTS, 0));
        note(x.castShape(LONGS, 0));
        note(x.castShape(FLOATS, 0));
        note(x.castShape(DOUBLES, 0));
        note(x.reinterpretShape(INTS, 0));
    }

    void moves(int at, int lane) {
        Vector x = S.fromArray(a, at), y = S.fromArray(b, at);
        VectorShuffle shuffle = VectorShuffle.fromArray(S, indices, at);
        note(x.rearrange(shuffle));
        note(x.rearrange(shuffle, VectorMask.fromArray(S, bits, at)));
        note(x.slice(lane, y));
        note(shuffle.toVector());
        note(x.rearrange(y.toShuffle(), y));
        if (x instanceof ByteVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
        else if (x instanceof ShortVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
        else if (x instanceof IntVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
        else if (x instanceof LongVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
        else if (x instanceof FloatVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
        else if (x instanceof DoubleVector v) note(v.withLane(lane, v.lane(LANES - 1 - lane)));
    }
}
