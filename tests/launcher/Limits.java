import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import sun.misc.Signal;

/** Reports what the VM's options have changed. The first argument says what to report. */
public class Limits {
    static class Small {}

    static class Loader extends ClassLoader {
        Loader(byte[] file) {
            defineClass(null, file, 0, file.length);
        }
    }

    public static void main(String[] args) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        switch (args[0]) {
            case "arguments" -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
            case "processors" -> System.out.println(runtime.availableProcessors());
            case "heap" -> System.out.println((runtime.maxMemory() + (32 << 20)) / (64 << 20) * 64);
            case "direct" -> attempt(() -> ByteBuffer.allocateDirect(2 << 20));
            case "boxes" -> System.out.println(Integer.valueOf(999) == Integer.valueOf(999));
            case "trace" -> System.out.println(trace(2000).getStackTrace().length);
            case "null" -> attempt(() -> System.getProperty("absent").length());
            case "signal" -> attempt(() -> Signal.handle(new Signal("TERM"), signal -> {}));
            case "gc" -> {
                WeakReference<Object> weak = new WeakReference<>(new Loader(smallClass()));
                System.gc();
                System.out.println(weak.get() == null);
            }
            case "fill" -> {
                runtime.addShutdownHook(new Thread(() -> System.out.println("hook")));
                for (int i = 0; i < 2; i++) attempt(() -> System.out.println(new long[100 << 20].length));
            }
            case "leak", "churn" -> {
                byte[] file = smallClass();
                List<Loader> kept = new ArrayList<>();
                try {
                    for (int i = 0; i < 6000; i++) {
                        kept.add(new Loader(file));
                        if (args[0].equals("churn")) kept.clear();
                    }
                } catch (OutOfMemoryError e) {
                    kept.clear();
                    System.out.println(e.getMessage());
                }
            }
            case "origin" -> {
                Class<?> found = Class.forName(args[1]);
                System.out.println(found.getClassLoader() + " " + found.getModule().getName() + " " + found.getPackage());
                System.out.println(found.getMethod("name").invoke(null));
            }
            case "later" -> {
                Class<?> found = Class.forName(args[1], false, Limits.class.getClassLoader());
                System.out.println("loaded");
                System.in.read();
                System.out.println(found.getMethod("name").invoke(null));
            }
            case "threads" -> {
                Phaser allAlive = new Phaser(101);
                for (int i = 0; i < 100; i++) new Thread(allAlive::arriveAndAwaitAdvance).start();
                allAlive.arriveAndAwaitAdvance();
                System.out.println("100 threads");
            }
case "units" -> {
                for (char unit : (args[1] + System.getProperty("text")).toCharArray()) System.out.println((int) unit);
            }
            case "home" -> System.out.println(System.getProperty("java.home") + " " + System.getenv("with.dots"));
            case "again" -> {
                ProcessHandle.Info info = ProcessHandle.current().info();
                for (String java : List.of(info.command().get(), Files.readSymbolicLink(Path.of("/proc/self/exe")).toString())) {
                    ProcessBuilder child = new ProcessBuilder(java, "Limits", "home").inheritIO();
                    child.environment().put("CLASSPATH", System.getProperty("java.class.path"));
                    child.environment().put("with.dots", "kept");
                    child.start().waitFor();
                }
                System.out.println(info.command().get() + " " + List.of(info.arguments().get()));
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static Throwable trace(int depth) {
        return depth == 0 ? new Throwable() : trace(depth - 1);
    }

    static byte[] smallClass() throws Exception {
        try (InputStream in = Limits.class.getResourceAsStream("Limits$Small.class")) {
            return in.readAllBytes();
        }
    }

    static void attempt(Runnable action) {
        try {
            action.run();
            System.out.println("done");
        } catch (RuntimeException | Error e) {
            System.out.println(e.getClass().getSimpleName() + (e.getMessage() == null ? "" : " with a message"));
        }
    }
}
