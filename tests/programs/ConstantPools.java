// forms: class
// options: --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/jdk.internal.reflect=ALL-UNNAMED

import static support.Report.*;

import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** Libraries find a lambda's types through its members and its constant pool. */
public class ConstantPools {
    static class Sample {
        static long count = 1L << 40;
        Object make(List<String> list) { return list.isEmpty() ? new StringBuilder("text") : count * 2.5; }
    }

    /** All that one kind of query finds in the class's pool. */
    static Set<String> entries(Class<?> type, String query) throws Exception {
        Method open = Class.class.getDeclaredMethod("getConstantPool");
        open.setAccessible(true);
        Object pool = open.invoke(type);
        Method at = pool.getClass().getMethod(query, int.class);
        Set<String> found = new TreeSet<>();
        for (int i = (int) pool.getClass().getMethod("getSize").invoke(pool); i >= 0; i--) {
            try {
                Object entry = at.invoke(pool, i);
                found.add(entry instanceof Object[] parts ? Arrays.toString(parts) : entry.toString());
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof IllegalArgumentException)) throw e;
            }
        }
        return found;
    }

    static Integer measure(String text) { return text.length(); }

    public static void main(String[] args) throws Exception {
        // HotSpot crashes on the strings of a class that is not linked.
        new Sample();
        for (String kind : "Class Method Field MemberRefInfo NameAndTypeRefInfo String Long Double".split(" ")) {
            show(kind, entries(Sample.class, "get" + kind + "At"));
        }
        Function<String, Integer> reference = ConstantPools::measure;
        show("behind a lambda", entries(reference.getClass(), "getMethodAt").stream().filter(m -> m.contains("static")).toList());
        IntSupplier capturing = () -> args.length;
        for (Object lambda : List.of(reference, capturing)) {
            Class<?> type = lambda.getClass();
            show("members", Arrays.stream(type.getDeclaredMethods()).map(Method::getName).toList(), type.getDeclaredFields().length);
        }
    }
}
