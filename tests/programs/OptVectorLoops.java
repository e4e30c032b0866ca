// forms: class
// modules: jdk.incubator.vector
// stderr: compare

import static jdk.incubator.vector.VectorOperators.*;
import static support.Hot.warm;
import static support.Report.*;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.*;

/** Vectors and masks that live in registers through loops, merges, calls, collections and deoptimisation. */
public class OptVectorLoops {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final int[] NUMBERS = IntStream.range(0, 67).map(i -> i * i - 500).toArray();
    static Object kept;

    static IntVector sums(IntVector total, int[] numbers, int count) {
        for (int i = 0; i < INTS.loopBound(count); i += INTS.length()) {
            IntVector next = IntVector.fromArray(INTS, numbers, i);
            total = i % 16 == 0 ? total.add(next) : total.sub(next);
        }
        return total;
    }

    /** More vectors than registers, across a call and an allocation. */
    static long crowded(int seed) {
        IntVector a = IntVector.fromArray(INTS, NUMBERS, seed & 7), b = a.add(1), c = b.mul(a), d = c.sub(b), e = d.mul(3);
        IntVector f = e.add(a), g = f.add(b), h = g.add(c), i = h.add(d), j = i.add(e), k = j.add(f), l = k.add(g);
        IntVector m = l.add(h), n = m.add(i), o = n.add(j), p = o.add(k);
        kept = new int[seed & 63];
        if (seed % 5 == 0) kept = Integer.toString(seed);
        return a.add(b).mul(c).add(d).mul(e).add(f).mul(g).add(h).mul(i).add(j).mul(k).add(l).mul(m).add(n).mul(o).add(p).reduceLanes(XOR);
    }

    static void doubleWithTail(int[] from, int[] to) {
        for (int i = 0; i < from.length; i += INTS.length()) {
            VectorMask<Integer> mask = INTS.indexInRange(i, from.length);
            IntVector.fromArray(INTS, from, i, mask).mul(2).intoArray(to, i, mask);
        }
    }

    static String surprised(int at, boolean surprise) {
        ShortVector shorts = (ShortVector) IntVector.fromArray(INTS, NUMBERS, at).castShape(ShortVector.SPECIES_128, 0);
        DoubleVector reals = DoubleVector.broadcast(DoubleVector.SPECIES_128, at).addIndex(1).div(4);
        VectorMask<Short> negative = shorts.lt((short) 0);
        VectorMask<Double> small = reals.lt(5.25);
        return surprise ? shorts + " " + negative + " " + reals + " " + small : "";
    }

    static int caught(int[] numbers, int count) {
        IntVector total = IntVector.zero(INTS);
        try {
            for (int i = 0; i < count; i += INTS.length()) total = total.add(IntVector.fromArray(INTS, numbers, i));
        } catch (IndexOutOfBoundsException beyond) {
            total = total.neg();
        }
        return total.reduceLanes(ADD);
    }

    static String widened(int turns, int at) {
        Vector<?> vector = IntVector.zero(INTS);
        for (int i = 0; i < turns; i++) vector = i == at ? vector.castShape(LongVector.SPECIES_128, 0) : vector.addIndex(1);
        return at < 0 ? "" : vector.toString();
    }

    public static void main(String[] args) throws Throwable {
        IntVector start = IntVector.broadcast(INTS, 1);
        show("sums", warm(turn -> sums(start, NUMBERS, turn % 68).lane(turn & 7)), sums(start, NUMBERS, 67));
        show("no first value", sums(null, NUMBERS, 0));
        failsWith("no first value, used", () -> sums(null, NUMBERS, 8));
        failsWith("another species", () -> sums(IntVector.zero(IntVector.SPECIES_128), NUMBERS, 8));
        show("crowded", warm(turn -> crowded(turn)));
        int[] doubled = new int[70];
        show("tails", warm(turn -> {
            Arrays.fill(doubled, turn);
            doubleWithTail(Arrays.copyOf(NUMBERS, turn % 20), doubled);
            return Arrays.hashCode(doubled);
        }));
        failsWith("short target", () -> doubleWithTail(NUMBERS, new int[66]));
        show("surprised", warm(turn -> surprised(turn % 50, false).length()), surprised(20, true));
        show("caught", warm(turn -> caught(NUMBERS, turn % 64)), caught(NUMBERS, 67));
        show("widened", warm(turn -> widened(turn % 5, -1).length()), widened(5, 3));
        show("exponential", DoubleVector.zero(DoubleVector.SPECIES_PREFERRED).lanewise(EXP).lane(1));
        show("has lanes", IntVector.SPECIES_PREFERRED.length() >= 2);
    }
}
