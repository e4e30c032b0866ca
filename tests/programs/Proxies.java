import static support.Report.*;

import java.io.IOException;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.IntBinaryOperator;

/** Proxy classes are class files made at run time, which implement the program's interfaces. */
public class Proxies {
    public interface Service {
        double mix(byte b, char c, long j, float f, boolean z, int[] array);
        void checked() throws IOException;
        int unchecked();
        default String greet(String name) { return "hello " + name + " " + this; }
    }

    interface Hidden { String name(); }

    public interface Wide { Object get(String... keys) throws Exception; int size() throws IOException; }

    public interface Narrow { String get(String... keys); int size() throws java.io.EOFException, InterruptedException; }

    public interface Clashing { Integer get(String... keys); }

    static Object both(Class<?> first, Class<?> second, InvocationHandler handler) {
        return Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {first, second}, handler);
    }

    static void overlapping() throws Throwable {
        Object both = both(Wide.class, Narrow.class, (self, method, arguments) -> {
            if (method.getName().equals("size")) throw new IOException();
            return method.getDeclaringClass().getSimpleName();
        });
        Method size = both.getClass().getMethod("size"), get = both.getClass().getMethod("get", String[].class);
        show("overlapping", ((Wide) both).get(), ((Narrow) both).get(), size.getExceptionTypes(), get.isVarArgs());
        failsWith("allowed by only one", ((Wide) both)::size);
        failsWith("clashing results", () -> both(Narrow.class, Clashing.class, (self, method, arguments) -> null));
        failsWith("clashing again", () -> both(Clashing.class, Narrow.class, (self, method, arguments) -> null));
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type, Cloneable.class}, handler));
    }

    public static void main(String[] args) throws Throwable {
        Service service = proxy(Service.class, (self, method, arguments) -> switch (method.getName()) {
            case "mix" -> { show("arguments", arguments); yield 2.5; }
            case "toString" -> "from a proxy";
            case "hashCode" -> 7;
            case "greet" -> InvocationHandler.invokeDefault(self, method, arguments);
            default -> throw new IOException(method.getName());
        });
        List<String> calls = new ArrayList<>(), target = new ArrayList<>();
        @SuppressWarnings("unchecked")
        List<String> list = proxy(List.class, (self, method, arguments) -> {
            calls.add(method.getName());
            return method.invoke(target, arguments);
        });
        repeat(() -> {
            show("results", service.mix((byte) -1, 'c', 1L << 40, 0.5f, true, new int[2]), service.hashCode(), service.greet("you"));
            fails("declared", service::checked);
            fails("undeclared", service::unchecked);
            calls.clear();
            list.clear();
            list.add("x");
            show("forwarded", list.get(0), list.size(), calls);
            show("package-private", proxy(Hidden.class, (self, method, arguments) -> method.getName()).name());
            failsWith("null result", () -> proxy(IntBinaryOperator.class, (self, method, arguments) -> null).applyAsInt(1, 2));
            failsWith("wrong result", () -> proxy(Hidden.class, (self, method, arguments) -> 1).name());
        });
        overlapping();
        show("class", Proxy.isProxyClass(service.getClass()), service.getClass().getInterfaces(), service.getClass().getSuperclass(),
                service.getClass() == proxy(Service.class, Proxy.getInvocationHandler(service)).getClass());
    }
}
