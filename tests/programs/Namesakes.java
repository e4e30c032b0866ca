// forms: class

import java.io.InputStream;
import java.lang.invoke.MethodHandles;

/** Classes that share a name are still different classes, for handlers and for the verifier. */
public class Namesakes {
    public static class Fault extends RuntimeException {}

    public static class Middle extends Fault {}

    /** Becomes another loader's Fault. */
    public static class Faulx extends Middle {}

    public static class Cell {
        public int value = 7;

        public static int fromParameter(Cell cell) { return cell.value; }
    }

    public static class Giver {
        public static Object take(Giver giver) { return giver; }

        public static Object give() { return take(new Giver()); }
    }

    public static class Own {
        public int value = 8;

        public static int fromItself() { return new Own().value; }
    }

    static byte[] file(String name) throws Exception {
        try (InputStream in = Namesakes.class.getResourceAsStream("Namesakes$" + name + ".class")) { return in.readAllBytes(); }
    }

    static Class<?> hidden(String name) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(file(name), true).lookupClass();
    }

    static String first(Object thrown) {
        try { throw (RuntimeException) thrown; } catch (Fault fault) { return "Fault"; } catch (RuntimeException other) { return "other"; }
    }

    static String second(Object thrown) {
        try { throw (RuntimeException) thrown; } catch (Fault fault) { return "Fault"; } catch (RuntimeException other) { return "other"; }
    }

    static void call(String name, String method, Object... arguments) throws Exception {
        try {
            Class<?>[] types = arguments.length == 0 ? new Class<?>[0] : new Class<?>[] {arguments[0].getClass()};
            System.out.println(hidden(name).getMethod(method, types).invoke(null, arguments));
        } catch (VerifyError | java.lang.reflect.InvocationTargetException error) {
            System.out.println((error instanceof VerifyError ? error : error.getCause()).getClass());
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(first(hidden("Fault").getConstructor().newInstance()));
        System.gc();
        System.out.println(first(new Fault()));

        byte[] renamed = new String(file("Faulx"), "ISO-8859-1").replace("Faulx", "Fault").getBytes("ISO-8859-1");
        Class<?> namesake = new ClassLoader(Namesakes.class.getClassLoader()) {
            Class<?> define() { return defineClass(null, renamed, 0, renamed.length); }
        }.define();
        System.out.println(second(namesake.getConstructor().newInstance()));

        call("Cell", "fromParameter", new Cell());
        call("Giver", "give");
        call("Own", "fromItself");
    }
}
