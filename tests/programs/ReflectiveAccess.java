// forms: class
import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.util.*;

/** Every shape of field and of call through reflection, with right and wrong operands. */
public class ReflectiveAccess {
    static final Object[] VALUES = {true, (byte) -1, 'c', (short) -2, 3, 4f, 5L, 6d, "text", null};

    static class Fields {
        boolean z; byte b; char c; short s; int i; float f; long j; double d; String l;
        volatile byte vb; volatile long vj; volatile String vl;
        static char sc; static double sd; static String sl; static volatile int svi;
        final int fi = Integer.parseInt("7"); final String fl = "x".repeat(2);
        static final long SFJ = Long.parseLong("8"); static final String SFL = "y".repeat(2);
    }

    record Pair(int left, String right) {}

    interface Greeter {
        default String greet() { return "hello " + name(); }
        private String name() { return "you"; }
        static String of(char c) { return "of " + c; }
    }

    static class Calls implements Greeter {
        private Calls() {}
        Calls(long j, Object o, char c, double d, int[] a) { System.out.println("made " + j + o + c + d + a.length); }
        static boolean z(boolean x) { return x; }
        static byte b(byte x) { return x; }
        static char c(char x) { return x; }
        static short s(short x) { return x; }
        private int i(int x) { return x; }
        float f(float x) { return x; }
        long j(long x) { return x; }
        double d(double x) { return x; }
        void l(CharSequence x) {}
    }

    static class Base { int set = 1; }
    static class Saved extends Base implements Serializable { transient int lost = 2; int kept = 3; }

    public static class Isolated {
        public static long twice(long x) { return 2 * x; }
    }

    interface Attempt { Object run() throws Throwable; }

    static String outcome(Attempt attempt) {
        try {
            return String.valueOf(attempt.run());
        } catch (NullPointerException e) {
            return "NPE";
        } catch (Throwable e) {
            Throwable cause = e.getCause();
            return cause == null ? e.toString() : e.getClass().getSimpleName() + " of " + cause.getClass().getSimpleName();
        }
    }

    static <T extends AccessibleObject & Member> List<T> sorted(T[] members) {
        AccessibleObject.setAccessible(members, true);
        return Arrays.stream(members).sorted(Comparator.comparing(Member::getName)).toList();
    }

    static void fields(Object holder) {
        for (Field field : sorted(holder.getClass().getDeclaredFields())) {
            var seen = new LinkedHashSet<String>();
            for (Object value : VALUES) {
                String got = outcome(() -> { field.set(holder, value); return field.get(holder); });
                seen.add(got.replaceAll(" to [\\w.]+$", ""));
            }
            for (Object other : new Object[] {null, "other"}) {
                seen.add(outcome(() -> field.get(other)));
                seen.add(outcome(() -> { field.setByte(other, (byte) 9); return field.getDouble(other); }));
                seen.add(outcome(() -> { field.set(other, "again"); return "set"; }));
            }
            System.out.println(field.getName() + " " + seen.toString().replaceAll("java.lang.|ReflectiveAccess.", ""));
        }
    }

    public static void main(String[] args) throws Throwable {
        fields(new Fields());
        fields(new Pair(1, "r"));

        Constructor<Calls> plain = Calls.class.getDeclaredConstructor();
        Calls calls = plain.newInstance();
        for (Method method : sorted(Calls.class.getDeclaredMethods())) {
            var seen = new ArrayList<String>();
            for (Object value : VALUES) {
                String got = outcome(() -> method.invoke(calls, value));
                seen.add(got.contains("IllegalArgumentException") ? "-" : got);
            }
            System.out.println(method.getName() + " " + seen);
        }
        for (Method method : sorted(Greeter.class.getDeclaredMethods())) {
            System.out.println(method.invoke(calls, method.getParameterCount() == 0 ? null : new Object[] {'c'}));
        }
        var wide = Calls.class.getDeclaredConstructor(long.class, Object.class, char.class, double.class, int[].class);
        wide.newInstance(1, null, 'c', 2f, new int[3]);
        System.out.println(outcome(() -> wide.newInstance(1, null, 'c', 2f, new long[3])).contains("IllegalArgument"));

        Runnable hidden = () -> System.out.println("a hidden class's method");
        hidden.getClass().getMethod("run").invoke(hidden);
        System.out.println(((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass()
                .getName().startsWith("ReflectiveAccess"));

        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Saved());
        }
        Saved saved = (Saved) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(saved.set + " " + saved.lost + " " + saved.kept);

        byte[] file = ReflectiveAccess.class.getResourceAsStream("ReflectiveAccess$Isolated.class").readAllBytes();
        var asked = new ArrayList<String>();
        var loader = new ClassLoader(null) {
            final Class<?> own = defineClass(null, file, 0, file.length);

            @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.equals("java.lang.Object")) return Object.class;
                asked.add(name);
                throw new ClassNotFoundException(name);
            }
        };
        System.out.println(loader.own.getMethod("twice", long.class).invoke(null, 21) + " " + asked);
    }
}
