// gc-stress: 5000

import static support.Report.*;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.*;
import java.util.*;

/** Classes, members and generic signatures by reflection, and calls through it, before and after inflation. */
public class Reflection {
    public interface Named { String name(); default String greet() { return "hello " + name(); } }

    public abstract static class Base<T extends Comparable<T>> implements Named, Serializable {
        public static final long CONSTANT = 1L << 40;
        protected transient volatile T value;
        public abstract <E extends Exception> Map<String, ? super T[]> convert(List<? extends T> in, int... more) throws E, IOException;
    }

    public class Inner {}

    enum Mode { ON, OFF }

    static List<String> sorted(Member[] members) {
        return Arrays.stream(members).filter(member -> !member.isSynthetic()).map(Object::toString).sorted().toList();
    }

    static void describe(Class<?> c) {
        show(c.getName(), c.getSimpleName(), c.getCanonicalName(), Modifier.toString(c.getModifiers()), c.getSuperclass(),
                c.getInterfaces(), c.getDeclaringClass(), c.getEnclosingClass(), c.getComponentType(), c.isAnonymousClass(),
                c.isLocalClass(), c.isMemberClass(), c.isEnum(), c.isPrimitive());
    }

    public static void main(String[] args) throws Throwable {
        class Local {}
        for (Class<?> c : new Class<?>[] {Named.class, Base.class, Inner.class, Mode.class, Local.class, Object.class,
                int.class, void.class, int[][].class, Inner[].class, Map.Entry.class}) {
            describe(c);
        }
        Class<?> anonymous = new Object() {}.getClass();
        show("enclosing", Local.class.getEnclosingMethod(), anonymous.isAnonymousClass(), anonymous.getSimpleName());
        show("member classes", Arrays.stream(Reflection.class.getDeclaredClasses()).map(Class::getName).sorted().toList());
        show("fields", sorted(Base.class.getDeclaredFields()), sorted(Subject.class.getFields()));
        show("methods", sorted(Subject.class.getDeclaredMethods()));
        show("constructors", sorted(Subject.class.getDeclaredConstructors()));
        show("generic", Base.class.toGenericString(), Base.class.getDeclaredField("value").getGenericType(),
                Base.class.getMethod("convert", List.class, int[].class).toGenericString(),
                new ArrayList<Set<int[]>>() {}.getClass().getGenericSuperclass());
        show("assignable", Named.class.isAssignableFrom(Base.class), Object[].class.isAssignableFrom(Named[].class),
                Object.class.isAssignableFrom(int.class), Named.class.isInstance(new Subject()), Mode.class.getEnumConstants());
        show("modules", String.class.getModule(), java.sql.Date.class.getModule(), Subject.class.getModule().isNamed(),
                int[].class.getModule(), String.class.getClassLoader(), java.sql.Date.class.getClassLoader().getName(),
                Subject[].class.getClassLoader().getName());
        for (String name : new String[] {"[[I", "[LSubject;", "int", "java/lang/String", "[V", "", "no.Such"}) {
            attempt("forName " + name, () -> Class.forName(name));
        }

        Method widen = Subject.class.getDeclaredMethod("widen", long.class, double.class, char.class);
        Method fail = Subject.class.getDeclaredMethod("fail"), greet = Named.class.getMethod("greet");
        Field secret = Subject.class.getDeclaredField("secret"), small = Subject.class.getField("small");
        Constructor<Subject> hidden = Subject.class.getDeclaredConstructor(String.class);
        failsWith("private field", () -> secret.get(new Subject()));
        failsWith("private constructor", () -> hidden.newInstance(""));
        AccessibleObject.setAccessible(new AccessibleObject[] {secret, hidden}, true);
        repeat(() -> {
            Subject subject = hidden.newInstance("made");
            show("calls", greet.invoke(subject), widen.invoke(null, 1, 2f, 'c'), widen.invoke(null, 'a', (byte) -2, 'd'),
                    Object.class.getMethod("toString").invoke(List.of(1)), String.class.getMethod("length").invoke("four"));
            attempt("target throws", () -> fail.invoke(subject));
            failsWith("wrong type", () -> widen.invoke(null, 1.5, 2, 'c'));
            failsWith("wrong count", () -> widen.invoke(null, 1));
            failsWith("null for a primitive", () -> widen.invoke(null, null, 2, 'c'));
            failsWith("wrong receiver", () -> greet.invoke("text"));
            failsWith("null receiver", () -> greet.invoke(null));
            secret.set(subject, "changed");
            small.setByte(subject, (byte) -3);
            Subject.class.getField("shared").setInt(null, 5);
            show("fields", subject.name(), small.get(subject), small.getDouble(subject), Subject.shared,
                    Base.class.getField("CONSTANT").get(null));
            failsWith("narrowing", () -> small.setInt(subject, 1));
            failsWith("static final", () -> Base.class.getField("CONSTANT").set(null, 1L));
            failsWith("abstract", () -> Base.class.getConstructor().newInstance());
            attempt("no method", () -> Subject.class.getMethod("absent", int.class));
        });
    }
}

class Subject implements Reflection.Named {
    public static double shared;
    public short small;
    private final String secret;

    public Subject() { this("default"); }
    private Subject(String secret) { this.secret = secret; }
    public String name() { return secret; }
    static double widen(long a, double b, char c) { return a + b + c; }
    protected final void fail() throws IOException { throw new IOException("from the target"); }
}
