// forms: class
// invokedynamic: keep

import static support.Report.*;

import java.io.*;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** What class files say and D8 drops: records, sealed classes, nests, type annotations; and lambdas as hidden classes. */
public class ClassFileMetadata {
    @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
    @interface Note { String value(); }

    sealed interface Shape permits Circle, Group {}
    record Circle(@Note("size") double radius) implements Shape, Serializable {}
    record Group(List<? extends Shape> members) implements Shape {}

    static List<@Note("element") String> annotated;

    @SuppressWarnings("unchecked")
    static <T> T roundTrip(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static Runnable stateless() { return () -> {}; }

    public static void main(String[] args) throws Exception {
        RecordComponent radius = Circle.class.getRecordComponents()[0];
        show("record", Circle.class.isRecord(), radius, radius.getAccessor().invoke(new Circle(2)), radius.getAnnotations(),
                Group.class.getRecordComponents()[0].getGenericType(), String.class.getRecordComponents());
        show("record equality", new Circle(Double.NaN).equals(new Circle(Double.NaN)), new Circle(0.0).equals(new Circle(-0.0)),
                new Circle(1).equals(null), new Circle(1.5).hashCode());
        Field field = Circle.class.getDeclaredField("radius");
        field.setAccessible(true);
        failsWith("record field", () -> field.set(new Circle(1), 2.0));
        show("sealed", Shape.class.isSealed(), Shape.class.getPermittedSubclasses(), Circle.class.isSealed());
        show("nest", Circle.class.getNestHost(), Circle.class.isNestmateOf(Group.class), Circle.class.getNestMembers().length);
        show("type annotation", ClassFileMetadata.class.getDeclaredField("annotated").getAnnotatedType());
        show("parameters", (Object) Circle.class.getDeclaredConstructors()[0].getParameters());
        Class<?> lambda = stateless().getClass();
        show("lambda", lambda.isHidden(), lambda.getNestHost(), lambda.getCanonicalName(), stateless() == stateless(),
                lambda.getName().startsWith("ClassFileMetadata$$Lambda"));
        Supplier<Throwable> trace = () -> new Throwable();
        show("hidden frames", (Object) trace.get().getStackTrace());
        int captured = args.length + 5;
        show("serialized", roundTrip(new Circle(3)), roundTrip((IntUnaryOperator & Serializable) n -> n + captured).applyAsInt(1));
        failsWith("closed module", () -> String.class.getDeclaredField("value").setAccessible(true));
    }
}
