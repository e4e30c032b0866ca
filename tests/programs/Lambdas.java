// invokedynamic: keep
// gc-stress: 5000

import static support.Report.*;

import java.io.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Lambdas and method references of every kind, with captures, adaptation, markers and bridges. */
public class Lambdas {
    interface Marker {}
    interface General<T> { T apply(T in); }
    interface Exact { String apply(String in); }
    interface Bridged extends General<String>, Exact {}
    interface Source { int base(); default IntSupplier plus(int n) { return () -> base() + n; } }

    static class Parent { String name() { return "parent"; } }

    static class Child extends Parent {
        private int count;
        @Override String name() { return "child"; }
        private String secret(int n) { return "secret " + n; }
        static BiFunction<Child, Integer, String> secrets() { return Child::secret; }
        List<Supplier<String>> suppliers() { return List.of(this::name, super::name, () -> secret(++count)); }
    }

    static long twice(long n) { return 2 * n; }

    static int count(String... all) { return all.length; }

    static Supplier<String> capture(byte b, char c, short s, int i, long j, float f, double d, boolean z, int[] a) {
        return () -> "" + b + c + s + i + j + f + d + z + a[0];
    }

    static Runnable stateless() { return () -> {}; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            show("captures", capture((byte) -1, 'c', (short) 2, 3, 1L << 40, 5.5f, 6.5, true, new int[] {8}).get());
            show("instance", new Child().suppliers().stream().map(Supplier::get).toList());
            Function<Parent, String> unbound = Parent::name;
            BiFunction<Child, Integer, String> ofPrivate = Child.secrets();
            Function<String, StringBuilder> constructor = StringBuilder::new;
            IntFunction<long[]> array = long[]::new;
            ToIntFunction<List<?>> ofInterface = List::size;
            show("references", unbound.apply(new Child()), ofPrivate.apply(new Child(), 4), constructor.apply("ab").reverse(),
                    array.apply(2), ofInterface.applyAsInt(List.of(1, 2)));
            Function<Integer, Object> unboxWidenBox = Lambdas::twice;
            IntToDoubleFunction widenBoth = Lambdas::twice;
            ToLongFunction<Character> fromChar = Lambdas::twice;
            IntFunction<String> boxed = Objects::toString;
            ToIntBiFunction<String, String> varargs = Lambdas::count;
            LongConsumer dropped = Lambdas::twice;
            dropped.accept(1);
            show("adapted", unboxWidenBox.apply(21).getClass(), widenBoth.applyAsDouble(4), fromChar.applyAsLong('a'),
                    boxed.apply(9), varargs.applyAsInt("a", "b"));
            failsWith("null unboxed", () -> unboxWidenBox.apply(null));
            failsWith("wrong argument", () -> ((Function) unbound).apply("text"));
            failsWith("null bound", () -> { Parent none = null; Supplier<String> never = none::name; });
            Object marked = (Runnable & Marker & Serializable) () -> {};
            Bridged bridged = in -> in + "!";
            show("interfaces", marked instanceof Marker, marked instanceof Serializable, stateless() instanceof Serializable,
                    ((General<String>) bridged).apply("a"), ((Exact) bridged).apply("b"), ((Source) () -> 40).plus(2).getAsInt());
            Function<Integer, Function<Integer, IntUnaryOperator>> curried = a -> b -> c -> a * b + c;
            show("nested", curried.apply(2).apply(3).andThen(n -> -n).applyAsInt(4));
            show("class", stateless().getClass() == stateless().getClass(), stateless().getClass().isSynthetic());
            show("streams", Stream.of("pear", "fig", "plum", "apple").sorted(Comparator.comparing(String::length).reversed())
                    .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.joining("+"))),
                    IntStream.iterate(1, n -> 3 * n).limit(8).asDoubleStream().average().orElseThrow());
        });
    }
}
