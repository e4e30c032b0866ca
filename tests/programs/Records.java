// invokedynamic: keep

import static support.Report.*;

import java.util.*;

/** The methods that records get from ObjectMethods, and patterns. */
public class Records {
    record Empty() {}
    record Every(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}
    record Pair<A, B>(A first, B second) {}

    record Range(int from, int to) implements Comparable<Range> {
        Range { if (from > to) throw new IllegalArgumentException(from + " > " + to); }
        @Override public int compareTo(Range other) { return Integer.compare(to - from, other.to - other.from); }
    }

    static Every every(double d) { return new Every(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, 0.5f, d, null); }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            show("text", new Empty(), every(1), new Pair<>(new Range(1, 2), List.of("x")));
            show("equals", every(1).equals(every(1)), every(1).equals(every(2)),
                    new Empty().equals(new Empty()), new Empty().equals("text"));
            show("hash", every(3).hashCode() == every(3).hashCode(), every(3).hashCode() == every(4).hashCode());
            Map<Object, String> map = new HashMap<>(Map.of(new Pair<>("a", 1), "found"));
            show("as a key", map.get(new Pair<>("a", 1)), map.get(new Pair<>("a", 1L)));
            attempt("checked", () -> new Range(2, 1));
            Object longest = Collections.max(List.of(new Range(0, 3), new Range(5, 9)));
            if (longest instanceof Range range && range.to() > 5) show("pattern", range.from());
        });
    }
}
