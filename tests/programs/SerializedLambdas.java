// forms: class

import static support.Report.*;

import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.*;
import java.util.function.*;

/** A serializable lambda says what the JDK's would, and comes back from its bytes. */
public class SerializedLambdas implements Serializable {
    interface Named<T> extends Function<T, Object>, Serializable {}
    interface Marker {}
    static class Base { public String inherited() { return "inherited"; } }
    static class Derived extends Base { public final String last() { return "last"; } }

    final String own = "own";

    Named<String> capturingThis() { return text -> own + text; }

    @SuppressWarnings("unchecked")
    static <T> void check(Function<T, ?> lambda, T argument) throws Exception {
        Method writeReplace = lambda.getClass().getDeclaredMethod("writeReplace");
        writeReplace.setAccessible(true);
        SerializedLambda form = (SerializedLambda) writeReplace.invoke(lambda);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(lambda); }
        Function<T, ?> copy = (Function<T, ?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        show(form.getImplMethodName().replaceAll("\\$.*", ""), copy.apply(argument), form.getCapturingClass(), form.getImplMethodKind(),
            form.getImplClass(), form.getImplMethodSignature(), form.getFunctionalInterfaceClass(), form.getFunctionalInterfaceMethodName(),
            form.getFunctionalInterfaceMethodSignature(), form.getInstantiatedMethodType(), form.getCapturedArgCount(),
            Arrays.toString(lambda.getClass().getInterfaces()), writeReplace.getModifiers());
    }

    public static void main(String[] args) throws Exception {
        long wide = 1L << 40;
        char letter = 'x';
        String text = "text";
        check((Named<String>) it -> it + wide + letter + text, "a");
        check((Function<String, Object> & Marker & Serializable) it -> it, "b");
        check((Named<Integer>) Integer::toBinaryString, 5);
        check((Named<String>) text::concat, "c");
        check((Named<String>) StringBuilder::new, "d");
        check((Named<List<?>>) List::size, List.of(1));
        check((Named<Derived>) Derived::inherited, new Derived());
        check((Named<Derived>) Derived::last, new Derived());
        check(new SerializedLambdas().capturingThis(), "e");
        show("comparator", Comparator.comparing(String::length) instanceof Serializable);
        Runnable plain = () -> {};
        show("name", plain.getClass().getName().replaceAll("\\d+/", "N/").replaceAll("/.*", ""));
    }
}
