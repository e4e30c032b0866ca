// as-resource: Guest

import static support.Report.*;

import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.reflect.*;
import java.sql.Timestamp;
import java.util.*;
import java.util.function.Function;
import javax.management.ObjectName;

/** After 15 calls, reflection generates a class that makes the call. Each target here is called 25 times. */
public class GeneratedAccessors {
    public interface Shape {
        static int sides() { return 4; }
        private static String hidden(Shape shape) { return "private static"; }
        private String own() { return "private"; }
        default String name() { return "default"; }
    }

    static class Square implements Shape, Serializable {
        private final Timestamp made = new Timestamp(0);
        private Square() {}
        protected long time(Timestamp[] others, byte extra) { return made.getTime() + others.length + extra; }
        static void fail() throws IOException { throw new IOException("checked"); }
    }

    static Method method(Class<?> type, String name) {
        Method found = Arrays.stream(type.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findAny().get();
        found.setAccessible(true);
        return found;
    }

    static Object copy(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static Object create(Class<?> type) throws Exception {
        Constructor<?> constructor = type.getConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    static class Child extends ClassLoader {
        Class<?> guest() throws IOException {
            byte[] bytes = GeneratedAccessors.class.getResourceAsStream("Guest.bin").readAllBytes();
            return defineClass("Guest", bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Throwable {
        Constructor<Square> make = Square.class.getDeclaredConstructor();
        make.setAccessible(true);
        Method sides = Shape.class.getMethod("sides"), name = Shape.class.getMethod("name");
        Method listOf = List.class.getMethod("of", Object.class), time = method(Square.class, "time");
        Method hidden = method(Shape.class, "hidden"), own = method(Shape.class, "own"), fail = method(Square.class, "fail");
        Method valueOf = Timestamp.class.getMethod("valueOf", String.class);
        Function<String, Integer> lambda = String::length;
        Method apply = method(lambda.getClass(), "apply");
        Object proxy = Proxy.newProxyInstance(Shape.class.getClassLoader(), new Class<?>[] {Shape.class}, (p, m, a) -> "proxy");
        Class<?>[] guests = {new Child().guest(), new Child().guest()};
        Method[] greets = {method(guests[0], "greet"), method(guests[1], "greet")};
        ObjectName runtime = new ObjectName("java.lang:type=Runtime");
        repeat(() -> {
            Square square = make.newInstance();
            show("interfaces", sides.invoke(null), listOf.invoke(null, 1), name.invoke(square));
            show("private", hidden.invoke(null, square), own.invoke(square));
            show("platform classes", time.invoke(square, new Timestamp[2], (byte) 1), valueOf.invoke(null, "2020-01-02 03:04:05"));
            show("generated classes", apply.invoke(lambda, "four"), name.invoke(proxy));
            fails("thrown", () -> fail.invoke(null));
            failsWith("wrong argument", () -> time.invoke(square, "text", (byte) 1));
            Object[] two = {create(guests[0]), create(guests[1])};
            show("namesakes", greets[0].invoke(two[0], two[0]), greets[1].invoke(two[1], two[1]));
            failsWith("the other loader's", () -> greets[0].invoke(two[0], two[1]));
            show("serialised", copy(square).getClass());
            show("bean", ManagementFactory.getPlatformMBeanServer().getAttribute(runtime, "SpecName"));
        });
    }
}

class Guest {
    public Guest() {}
    private boolean greet(Guest other) { return other == this; }
}
