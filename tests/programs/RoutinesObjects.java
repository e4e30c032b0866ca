import static support.Report.*;

import java.io.Serializable;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Questions about classes, hashes, clones, clocks and `Math` from compiled code. */
public class RoutinesObjects {
    static class Plain {
        Object copy() throws CloneNotSupportedException { return super.clone(); }

        int identity() { return super.hashCode(); }
    }

    protected static final class Sheep extends Plain implements Cloneable {
        long weight = 1L << 40;
        String name = "Dolly";
    }

    static final Class<?>[] CLASSES = {
        Object.class, Plain.class, Sheep.class, Cloneable.class, Serializable.class, List.class, ArrayList.class,
        int.class, void.class, int[].class, Object[].class, Sheep[].class, Cloneable[].class, int[][].class,
    };
    static final Object[] OBJECTS = {null, new Plain(), new Sheep(), new ArrayList<>(), new int[1], new Sheep[2], new int[3][]};

    static void describe(Class<?> c) {
        StringBuilder relations = new StringBuilder();
        for (Object object : OBJECTS) relations.append(c.isInstance(object) ? 'i' : '-');
        for (Class<?> other : CLASSES) relations.append(c.isAssignableFrom(other) ? 'a' : '.');
        show(c.getName(), relations, c.isArray(), c.isPrimitive(), c.isInterface(), c.isHidden(), c.getModifiers(), c.getSuperclass());
        attempt("array", () -> {
            Object array = Array.newInstance(c, 3);
            return array.getClass().getName() + Array.getLength(array) + Array.get(array, 2);
        });
    }

    static void objects() throws Exception {
        Sheep sheep = new Sheep();
        int hash;
        synchronized (sheep) {
            hash = sheep.identity();
        }
        Sheep copy = (Sheep) sheep.copy();
        show("clone", copy != sheep, copy.weight, copy.name, Thread.holdsLock(copy));
        show("hash", hash == System.identityHashCode(sheep), copy.identity() == copy.hashCode(), System.identityHashCode(null));
        fails("not cloneable", () -> new Plain().copy());
        WeakReference<Object> weak = new WeakReference<>(sheep);
        show("refers", weak.refersTo(sheep), weak.refersTo(null), new PhantomReference<>(copy, null).refersTo(copy));
        show("large", Array.getLength(Array.newInstance(long.class, 50000)));
        fails("length", () -> Array.getLength(sheep));
        failsWith("length", () -> Array.getLength(null));
        failsWith("assignable", () -> Plain.class.isAssignableFrom(null));
    }

    static void system() {
        long start = System.nanoTime();
        show("clocks", System.nanoTime() >= start, System.currentTimeMillis() > 1_500_000_000_000L);
        byte[] out = new byte[12];
        ByteBuffer.allocateDirect(40).put("0123456789".getBytes()).position(3).get(out, 1, 10);
        show("memory", out);
        for (double x : new double[] {-0.0, 1, -1, 0.5, 1000, Double.NaN, Double.POSITIVE_INFINITY}) {
            show("math", (float) Math.sin(x), (float) Math.cos(x), (float) Math.tan(x), (float) Math.log(x),
                (float) Math.log10(x), (float) Math.exp(x), Math.pow(x, 2), Math.pow(x, Double.NEGATIVE_INFINITY),
                Math.fma(x, 0.1, -100), Math.fma((float) x, 0.1f, -100f));
            show("strict", StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x), Math.asin(x), Math.acos(x), Math.atan(x),
                Math.sinh(x), Math.cosh(x), Math.tanh(x), StrictMath.log(x), StrictMath.log10(x), Math.log1p(x),
                Math.expm1(x), Math.atan2(x, 3), Math.IEEEremainder(x, 0.3));
        }
        int exact = 0;
        for (double power = 1; exact < 23 && Math.log10(power) == exact; power *= 10) exact++;
        show("powers of ten", exact);
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            for (Class<?> c : CLASSES) describe(c);
            objects();
            system();
        });
    }
}
