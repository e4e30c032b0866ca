// gc-stress: 5000

import static support.Report.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;

/** Arrays by reflection, unusual lookups, and the words with which the VM refuses. */
public class ReflectionErrors {
    interface Greeter { default String greet() { return "hello"; } }

    static class Plain implements Greeter {}

    static float half(float value) { return value / 2; }

    public static void main(String[] args) throws Throwable {
        Object[] arrays = {new boolean[1], new byte[] {-1}, new char[] {'a'}, new short[] {-2}, new int[] {-3},
                new long[] {-4}, new float[] {1.5f}, new double[] {2.5}, new String[1], "text", null};
        for (Object array : arrays) {
            attempt("get", () -> Array.get(array, 0));
            attempt("getLong", () -> Array.getLong(array, 0));
            attempt("getFloat", () -> Array.getFloat(array, 0));
            attempt("set", () -> { Array.set(array, 0, (short) -7); return Array.get(array, 0); });
            attempt("setChar", () -> { Array.setChar(array, 0, '\uffff'); return (int) Array.getDouble(array, 0); });
            fails("set null", () -> Array.set(array, 0, null));
            fails("past the end", () -> Array.get(array, 1));
            fails("before the start", () -> Array.set(array, -1, "text"));
        }
        attempt("nested", () -> Array.newInstance(long[].class, 2, 1));
        attempt("of void", () -> Array.newInstance(void.class, 1));
        attempt("negative", () -> Array.newInstance(int.class, 0, -2));
        attempt("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        attempt("too deep", () -> Array.newInstance(int[].class, new int[255]));

        Method half = ReflectionErrors.class.getDeclaredMethod("half", float.class);
        for (Object argument : new Object[] {3L, 'a', 1.0, true, "text", null}) attempt("half", () -> half.invoke(null, argument));
        attempt("count", () -> half.invoke(null));
        attempt("receiver", () -> Greeter.class.getMethod("greet").invoke("text"));

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType text = MethodType.methodType(String.class);
        MethodHandle inherited = lookup.findVirtual(Plain.class, "greet", text);
        show("inherited default", inherited.invoke(new Plain()), lookup.revealDirect(inherited));
        MethodHandle objects = lookup.findVirtual(Greeter.class, "hashCode", MethodType.methodType(int.class));
        show("of Object", lookup.revealDirect(objects));
        MethodHandle clone = MethodHandles.publicLookup().findVirtual(int[].class, "clone", MethodType.methodType(Object.class));
        show("array clone", clone.invoke(new int[] {1, 2}));
        show("unreflected", lookup.unreflect(List.class.getMethod("size")).invoke(List.of(1)), lookup.unreflect(half).invoke(3));
        attempt("missing", () -> lookup.findStatic(Plain.class, "absent", text));
        attempt("not static", () -> lookup.findStatic(Plain.class, "greet", text));
        attempt("no field", () -> lookup.findGetter(Plain.class, "absent", int.class));
        Method invoke = MethodHandle.class.getMethod("invoke", Object[].class);
        attempt("reflective invoke", () -> invoke.invoke(inherited, (Object) new Object[0]));
        attempt("unreflected invoke", () -> lookup.unreflect(invoke).invoke(inherited, new Object[0]));
    }
}
