import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Four threads load `Plugin` again and again, and warm each copy through one shared call site.
 * The arguments are its class file or DEX file, how many of the latest copies each thread keeps calling, and numbers of
 * loaders, at each of which the resident memory is printed in KiB.
 */
public class Churn {
    static final int THREADS = 4, CALLS = 200;
    static final AtomicInteger LEFT = new AtomicInteger();

    public abstract static class Rule {
        public abstract int apply(int value);
    }

    public interface Named {
        String describe(Unloaded never);

        default int nameLength() { return describe(null).length(); }
    }

    /** No loader ever loads it, so all stay tied to each other for its name. */
    public static class Unloaded {}

    public static boolean absent(Unloaded never) { return never == null; }

    static Rule load(byte[] file) throws ReflectiveOperationException {
        Class<?> plugin;
        if (file[0] == 'd') {
            var constructor = Class.forName("dalvik.system.InMemoryDexClassLoader").getConstructor(ByteBuffer.class, ClassLoader.class);
            plugin = ((ClassLoader) constructor.newInstance(ByteBuffer.wrap(file), Churn.class.getClassLoader())).loadClass("Plugin");
        } else {
            plugin = new ClassLoader() { Class<?> define() { return defineClass("Plugin", file, 0, file.length); } }.define();
        }
        return (Rule) plugin.getConstructor().newInstance();
    }

    static int sharedSite(Rule rule, int value) { return rule.apply(value); }

    static void warm(Rule rule) {
        int sum = 0;
        for (int value = 0; value < CALLS; value++) sum += sharedSite(rule, value);
        if (sum != 3 * CALLS * (CALLS - 1) / 2 + CALLS) throw new AssertionError("the sum is " + sum);
        if (((Named) rule).nameLength() < "plugin 200 true".length()) throw new AssertionError(((Named) rule).describe(null));
    }

    static void work(byte[] file, int kept) {
        Rule[] latest = new Rule[kept];
        try {
            for (int turn = 0; LEFT.getAndDecrement() > 0; turn++) {
                latest[turn % kept] = load(file);
                for (Rule rule : latest) if (rule != null) warm(rule);
            }
        } catch (Throwable thrown) {
            thrown.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static String residentMemory() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) if (line.startsWith("VmRSS:")) return line.split("\\s+")[1];
        throw new AssertionError("no VmRSS");
    }

    public static void main(String[] args) throws Exception {
        byte[] file = Files.readAllBytes(Path.of(args[0]));
        for (int at = 2, done = 0; at < args.length; done = Integer.parseInt(args[at++])) {
            LEFT.set(Integer.parseInt(args[at]) - done);
            List<Thread> threads = new ArrayList<>();
            for (int count = 0; count < THREADS; count++) threads.add(new Thread(() -> work(file, Integer.parseInt(args[1]))));
            for (Thread thread : threads) thread.start();
            for (Thread thread : threads) thread.join();
            System.gc();
            System.out.println(residentMemory());
        }
    }
}
