import static support.Report.*;

import java.lang.annotation.*;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Annotations with every kind of element, defaults, inheritance and repetition, on every kind of declaration. */
@Annotations.All(z = true, b = -1, c = '\u00e9', s = -300, i = 1 << 20, j = Long.MIN_VALUE, f = 0.5f, d = -1e300,
        text = "nul\0 \ud83d\ude00", type = int[].class, kind = ElementType.FIELD, nested = @Annotations.Tag("inner"),
        ints = {1, -2}, types = {void.class, String.class}, tags = {@Annotations.Tag("a"), @Annotations.Tag("b")})
@Annotations.Invisible
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface All {
        boolean z() default false;
        byte b() default 1;
        char c() default 'x';
        short s() default 2;
        int i() default 3;
        long j() default 4;
        float f() default Float.NaN;
        double d() default 6;
        String text() default "";
        Class<?> type() default Object.class;
        ElementType kind() default ElementType.TYPE;
        Tag nested() default @Tag("default");
        int[] ints() default {};
        Class<?>[] types() default Runnable.class;
        Tag[] tags() default {};
    }

    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class)
    @interface Tag { String value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tags { Tag[] value(); }

    @interface Invisible {}

    @Tag("one") @Tag("two")
    static class Child extends Annotations {
        @All static int field;
        @Tag("constructor") Child(@Tag("parameter") int n) {}
        @Tag("method") @Deprecated(since = "9") void method(int plain, @Invisible long hidden, @Tag("last") String last) {}
    }

    static void elements(String label, All a) {
        show(label, a.z(), a.b(), (int) a.c(), a.s(), a.i(), a.j(), a.f(), a.d(), a.text().chars().toArray(), a.type(),
                a.kind(), a.nested(), a.ints(), a.types(), a.tags());
    }

    public static void main(String[] args) throws Exception {
        All all = Annotations.class.getAnnotation(All.class), defaults = Child.class.getDeclaredField("field").getAnnotation(All.class);
        elements("given", all);
        elements("defaults", defaults);
        show("only those kept", Annotations.class.getAnnotations().length, all.annotationType(), All.class.isAnnotation());
        show("inherited", all.equals(Child.class.getAnnotation(All.class)), all.equals(defaults), Child.class.getDeclaredAnnotations());
        show("repeated", (Object) Child.class.getAnnotationsByType(Tag.class));
        Method method = Child.class.getDeclaredMethod("method", int.class, long.class, String.class);
        show("method", method.getAnnotation(Tag.class), method.getAnnotation(Deprecated.class).since(),
                method.getAnnotation(Tag.class).hashCode(), method.getParameterAnnotations());
        var constructor = Child.class.getDeclaredConstructor(int.class);
        show("constructor", constructor.getAnnotations(), constructor.getParameterAnnotations());
        show("default values", All.class.getMethod("types").getDefaultValue(), Tag.class.getMethod("value").getDefaultValue());
        show("in the JDK", Runnable.class.getAnnotations(), Arrays.toString(Retention.class.getAnnotation(Target.class).value()));
    }
}
