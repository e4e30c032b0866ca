import static support.Hot.warm;
import static support.Report.*;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Pipelines and wrappers that are never made, until something in their midst needs them. */
public class OptStreams {
    static final List<Integer> NUMBERS = List.of(3, 1, 4, 1, 5, 9, 2, 6);
    static Field rewritten;

    static int pipeline(int surprise) {
        return NUMBERS.stream().filter(n -> n > 1).mapToInt(n -> n == surprise ? -1000 : n * n).map(n -> n + 1).sum();
    }

    static int quotients(int zeroAt) {
        return IntStream.range(0, 6).map(i -> 60 / (i - zeroAt)).filter(n -> n != 0).sum();
    }

    static final class Twice implements IntUnaryOperator {
        final IntUnaryOperator inner;

        Twice(IntUnaryOperator inner) { this.inner = inner; }

        @Override public int applyAsInt(int n) { return inner.applyAsInt(inner.applyAsInt(n)); }
    }

    static void rewrite(Twice twice, boolean really) throws ReflectiveOperationException {
        if (really) rewritten.set(twice, (IntUnaryOperator) n -> -n - 7);
    }

    static int wrapped(int n, boolean rewrites) throws ReflectiveOperationException {
        Twice twice = new Twice(new Twice(m -> m * 3 + n));
        int before = twice.applyAsInt(n);
        rewrite((Twice) twice.inner, rewrites);
        return before + twice.applyAsInt(n + 1);
    }

    static int hashes(Object first, int n) {
        return Arrays.hashCode(new Object[] {first, n, "text"});
    }

    public static void main(String[] args) throws Throwable {
        rewritten = Twice.class.getDeclaredField("inner");
        rewritten.setAccessible(true);
        show("a branch in mid-stream", warm(turn -> pipeline(-turn)), pipeline(5), pipeline(3));
        show("quotients", warm(turn -> quotients(-1 - (turn & 3))));
        Throwable thrown = thrownBy(() -> quotients(4));
        show("thrown in mid-stream", thrown.getClass(), Arrays.stream(thrown.getStackTrace()).anyMatch(it -> it.getMethodName().equals("quotients")));
        show("a final field, rewritten rarely", warm(turn -> wrapped(turn, false)), wrapped(2, true));
        show("and often", warm(turn -> wrapped(turn, turn % 3 == 0)));
        show("elements", warm(turn -> hashes("first", turn)), hashes(null, 1), hashes(2.5, 1));
    }
}
