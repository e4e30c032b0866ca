import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Calls a method whose class nothing but that call keeps loaded. */
public class Fleeting {
    public static class Callee {
        public static int next(int x) {
            return new int[] {x}[0] + new int[] {1}[0];
        }
    }

    static MethodHandle handle;

    static void load(byte[] file) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(file, true);
        handle = lookup.findStatic(lookup.lookupClass(), "next", MethodType.methodType(int.class, int.class));
    }

    static MethodHandle take() {
        MethodHandle taken = handle;
        handle = null;
        return taken;
    }

    public static void main(String[] args) throws Throwable {
        byte[] file = Fleeting.class.getResourceAsStream("Fleeting$Callee.class").readAllBytes();
        int sum = 0;
        for (int round = 0; round < 20; round++) {
            load(file);
            for (int i = 0; i < 3; i++) sum += (int) handle.invokeExact(i);
            sum += (int) take().invokeExact(1);
        }
        System.out.println(sum);
    }
}
