// forms: class
// options: --add-modules jdk.incubator.vector
// stderr: compare

import static support.Report.*;

/** The Vector API gives its results in plain Java. Reflection spares `javac` the module. */
public class Incubator {
    public static void main(String[] args) throws Throwable {
        Class<?> ints = Class.forName("jdk.incubator.vector.IntVector"), vector = Class.forName("jdk.incubator.vector.Vector");
        Class<?> species = Class.forName("jdk.incubator.vector.VectorSpecies");
        var load = ints.getMethod("fromArray", species, int[].class, int.class);
        Object four = ints.getField("SPECIES_128").get(null), preferred = ints.getField("SPECIES_PREFERRED").get(null);
        Object loaded = load.invoke(null, four, new int[] {0, 1, 2, 3, 4}, 1);
        show("squares", ints.getMethod("mul", vector).invoke(loaded, loaded));
        show("has lanes", (int) species.getMethod("length").invoke(preferred) >= 2);
    }
}
