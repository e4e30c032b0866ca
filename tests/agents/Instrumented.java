import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.jar.JarFile;

/** An agent and its program. It makes other class files by replacing text in them with text of the same length. */
public class Instrumented {
    static Instrumentation instrumentation;
    static volatile String wanted = "v0";

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag { String value(); }

    interface Greeter {
        default String greet() { return "text v0"; }
    }

    @Tag("tag v0")
    static class Subject implements Greeter {
        String first = "first", other = "other";

        static String text() { return "text v0"; }

        String field() { return first; }

        /** Its frame outlives a redefinition. */
        static String around(Runnable action) {
            action.run();
            return "text v0";
        }
    }

    static class Loaded {
        static String text() { return "loaded as written"; }
    }

    static byte[] replace(byte[] file, String from, String to) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] fileOf(Class<?> type) throws Exception {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }

    public static void premain(String options, Instrumentation given) {
        System.out.println("agent: " + options);
        instrumentation = given;
        given.addTransformer(new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] file) {
                if ("java/util/Formatter$FormatSpecifier".equals(name)) return replace(file, "null", "none");
                return "Instrumented$Loaded".equals(name) ? replace(file, "written", "changed") : null;
            }
        });
        given.addTransformer(new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] file) {
                if (type == Boolean.class) return wanted.equals("v0") ? null : replace(file, "false", "wrong");
                return name != null && name.startsWith("Instrumented$") ? replace(replace(file, "v0", wanted), "loaded", "LOAD" + wanted) : null;
            }
        }, true);
    }

    public static void agentmain(String options, Instrumentation given) {
        premain(options, given);
    }

    static void become(String version, Class<?>... classes) {
        wanted = version;
        try {
            instrumentation.retransformClasses(classes);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static String seen(Subject subject) {
        return Subject.text() + ", " + subject.greet();
    }

    /** The change comes in the middle of a hot loop. */
    static void inLoop() {
        Subject subject = new Subject();
        List<String> changes = new ArrayList<>();
        String last = null;
        for (int turn = 0; turn < 400_000; turn++) {
            if (turn % 100_000 == 99_999) become("v" + turn / 100_000 % 3, Subject.class, Greeter.class);
            String now = Subject.text();
            if (now != last || now != subject.greet()) changes.add(turn + " " + seen(subject));
            last = now;
        }
        System.out.println(changes);
    }

    /** Other threads spin in code that has inlined the method, and must see each change. */
    static void underThreads(int threads, int rounds) throws Exception {
        AtomicLong arrived = new AtomicLong();
        List<Thread> all = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            all.add(new Thread(() -> {
                for (int round = 1; round <= rounds; round++) {
                    String next = round % 2 == 1 ? "text v1" : "text v0";
                    for (int spins = 1; Subject.text() != next; spins++) {
                        if (spins % 20_000 == 0) Thread.yield();
                    }
                    arrived.incrementAndGet();
                }
            }));
        }
        all.forEach(Thread::start);
        Thread.sleep(200);
        for (int round = 1; round <= rounds; round++) {
            become("v" + round % 2, Subject.class);
            while (arrived.get() < (long) threads * round) Thread.yield();
        }
        System.out.println("seen by all: " + arrived);
    }

    static void refuses(String label, Class<?> type, byte[] file) {
        try {
            instrumentation.redefineClasses(new ClassDefinition(type, file));
            System.out.println(label + ": accepted");
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown.getClass().getName());
        }
    }

    static void redefinitions() throws Exception {
        byte[] file = fileOf(Subject.class);
        refuses("method", Subject.class, replace(file, "around", "inside"));
        refuses("field", Subject.class, replace(file, "other", "third"));
        refuses("name", Subject.class, fileOf(Loaded.class));
        refuses("damaged", Subject.class, Arrays.copyOf(file, 200));
        // aload_0, getfield becomes iconst_0, getfield.
        refuses("unverifiable", Subject.class, replace(file, "\u002a\u00b4", "\u0003\u00b4"));
        refuses("array", int[].class, file);
        refuses("fitting", Subject.class, replace(file, "text v0", "news v0"));
        become("v7", Subject.class);
        // HotSpot 17 starts from the first file, against the specification.
        if (Runtime.version().feature() > 17) System.out.println("retransformed from the new file: " + Subject.text());
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 2) {
            underThreads(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
            return;
        }
        System.out.println(Loaded.text() + "; " + String.format("%s", (Object) null));
        become("v5", Loaded.class);
        System.out.println(Loaded.text());
        wanted = "v0";

        inLoop();
        underThreads(2, 20);
        System.out.println(Subject.around(() -> become("v2", Subject.class)) + ", then " + Subject.around(() -> {}));
        System.out.println(Subject.class.getAnnotation(Tag.class).value());
        Throwable[] traces = new Throwable[2];
        Subject.around(() -> {
            traces[0] = new Throwable();
            become("v4", Subject.class);
            traces[1] = new Throwable();
        });
        for (Throwable trace : traces) System.out.println("an old frame's line: " + trace.getStackTrace()[1].getLineNumber());
        become("v3", Subject.class, Boolean.class);
        System.out.println(Subject.class.getAnnotation(Tag.class).value() + " " + Boolean.toString(false));
        become("v0", Subject.class, Boolean.class);
        System.out.println(Boolean.toString(false));
        redefinitions();

        Runnable lambda = () -> {};
        for (Class<?> type : List.of(String.class, int.class, int[].class, lambda.getClass())) {
            System.out.print(instrumentation.isModifiableClass(type) + " ");
        }
        System.out.println(instrumentation.getObjectSize(new long[10]) + " " + Arrays.asList(instrumentation.getAllLoadedClasses()).contains(Loaded.class));

        instrumentation.appendToSystemClassLoaderSearch(new JarFile(args[0] + "/system.jar"));
        instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(args[0] + "/boot.jar"));
        System.out.println((Class.forName("OfSystem").getClassLoader() == ClassLoader.getSystemClassLoader()) + " " + Class.forName("OfBoot").getClassLoader());
    }
}
