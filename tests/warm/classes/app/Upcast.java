import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;

/** Is sound only while `Sub` extends `Base`. Its arguments are the steps to take. */
public class Upcast {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Label {
        String value();
    }

    @Label("inner")
    static class Inner<T> {
        static final long LIMIT = 1L << 40;

        @Label("method")
        private T give() throws InterruptedException {
            return null;
        }
    }

    static int weigh(Sub sub) {
        Base base = sub;
        return base == null ? 0 : base.weight;
    }

    static void weighMany() {
        int sum = 0;
        for (int round = 0; round < 100; round++) {
            sum += weigh(new Sub());
        }
        System.out.println(sum);
    }

    static int announce() {
        System.out.println("announced");
        Base base = new Sub();
        return base.weight;
    }

    /** Is hot before it first calls `announce`, so saved code or counts have that verified early. */
    static int count(boolean isLast) {
        return isLast ? announce() : 0;
    }

    static void announceLate() {
        for (int round = 0; round < 100; round++) {
            count(false);
        }
        System.out.println(Sub.class.getName() + Base.class.getName());
        count(true);
    }

    /** Asks for what the cache leaves in the files. */
    static void describe() throws Exception {
        var give = Inner.class.getDeclaredMethod("give");
        System.out.println(Inner.class.getSimpleName() + " " + Inner.class.getAnnotation(Label.class).value());
        System.out.println(give.getAnnotation(Label.class).value() + " " + Arrays.toString(give.getExceptionTypes()));
        System.out.println(Inner.class.getDeclaredField("LIMIT").get(null) + " " + give.getGenericReturnType());
        System.out.println(String.class.getMethod("chars").toGenericString());
        try {
            Integer.parseInt("x");
        } catch (NumberFormatException error) {
            var trace = error.getStackTrace();
            System.out.println(trace[trace.length - 2] + " " + trace[0].getFileName() + " " + (trace[0].getLineNumber() > 0));
        }
    }

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            switch (step) {
                case "null" -> weigh(null);
                case "many" -> weighMany();
                case "late" -> announceLate();
                default -> describe();
            }
        }
    }
}

class Base {
    int weight = 3;
}

class Sub extends Base {}
