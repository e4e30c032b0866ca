import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.ToIntFunction;

/** Gives the same class files to other loaders in each of its steps. */
public class Loaders {
    public static class Top {
        int kind() {
            return 1;
        }

        public static int kindOf(Top top) {
            return top.kind();
        }

        public static int take(Thing thing) {
            return 5;
        }
    }

    /** Overrides `kind` only if its loader is that of `Top`. */
    public static class Bottom extends Top implements ToIntFunction<Boolean> {
        int kind() {
            return 2;
        }

        /** The call of `take` ties the two loaders to one `Thing`. */
        public int applyAsInt(Boolean takes) {
            return kindOf(this) + (takes ? Top.take(null) : 0);
        }
    }

    public static class Thing {}

    static class Own extends ClassLoader {
        final List<String> names;

        Own(ClassLoader parent, String... names) {
            super(parent);
            this.names = List.of(names);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!names.contains(name)) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try (var file = Loaders.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    @SuppressWarnings("unchecked")
    static void sum(ClassLoader loader, boolean takes) throws Exception {
        var bottom = (ToIntFunction<Boolean>) loader.loadClass("Loaders$Bottom").getConstructor().newInstance();
        int sum = 0;
        for (int round = 0; round < 100; round++) {
            sum += bottom.applyAsInt(takes);
        }
        System.out.println(sum);
    }

    public static void main(String[] steps) throws Exception {
        ClassLoader upper = new Own(null, "Loaders$Top", "Loaders$Thing");
        switch (steps[0]) {
            case "together" -> sum(new Own(null, "Loaders$Top", "Loaders$Bottom", "Loaders$Thing"), true);
            case "apart" -> sum(new Own(upper, "Loaders$Bottom"), true);
            default -> {
                ClassLoader lower = new Own(upper, "Loaders$Bottom", "Loaders$Thing");
                sum(lower, false);
                System.out.println(lower.loadClass("Loaders$Thing") == upper.loadClass("Loaders$Thing"));
            }
        }
    }
}
