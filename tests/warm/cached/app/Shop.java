import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;

/** Has hot code that relies on each sort of thing that can change between runs. Its arguments are the steps to take. */
public class Shop {
    static class Rate {
        static final int FACTOR = Integer.getInteger("factor", 1);

        static {
            System.out.println("Rate is initialised");
        }
    }

    static class Till {
        int fee() {
            return 1;
        }
    }

    static class DearTill extends Till {
        @Override
        int fee() {
            return 100;
        }
    }

    static int total(Price price) {
        return price.gross() + price.tax;
    }

    static int scaled(int amount) {
        return amount * Rate.FACTOR;
    }

    static int charge(Till till) {
        return till.fee();
    }

    static int swap(AtomicReference<String> cell) {
        return cell.compareAndSet("a", "b") ? 1 : cell.getAndSet("a").length() + 1;
    }

    static int lukewarm(int amount) {
        return amount / 3;
    }

    static void blend(byte[] to, byte[] from, int length) {
        for (int at = 0; at < length; at++) {
            to[at] ^= from[at];
        }
    }

    /** Catches an exception in each round if `shortage` is not zero. */
    static void blendFor(int millis, int shortage) {
        byte[] to = new byte[4096], from = new byte[4096 - shortage];
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            try {
                blend(to, from, to.length);
            } catch (ArrayIndexOutOfBoundsException expected) {
                to[0]++;
            }
        }
    }

    static void repeat(String name, IntSupplier work) {
        int sum = 0;
        for (int round = 0; round < 100; round++) {
            sum += work.getAsInt();
        }
        System.out.println(name + " " + sum);
    }

    static void all(Till till) {
        Price price = new Price();
        AtomicReference<String> cell = new AtomicReference<>("a");
        repeat("total", () -> total(price));
        repeat("scaled", () -> scaled(2));
        repeat("charge", () -> charge(till));
        repeat("swap", () -> swap(cell));
        repeat("mix", () -> (int) Stable.mix(3));
    }

    static void throughOwnLoader() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {Path.of("stable.jar").toUri().toURL()}, null);
        System.out.println(loader.loadClass("Stable").getMethod("mix", int.class).invoke(null, 1000));
    }

    static void surroundings() {
        System.out.println(List.of(System.getProperty("factor"), System.getenv("SHOP"), Path.of("").toAbsolutePath().getFileName(),
                Locale.getDefault(), TimeZone.getDefault().getID(), System.getProperty("java.class.path")));
        System.out.println(new Random().nextLong());
    }

    static void modules() {
        Set<String> all = new TreeSet<>();
        for (Module module : ModuleLayer.boot().modules()) {
            var descriptor = module.getDescriptor();
            var requires = descriptor.requires().stream().filter(it -> it.modifiers().contains(java.lang.module.ModuleDescriptor.Requires.Modifier.TRANSITIVE));
            ClassLoader loader = module.getClassLoader();
            all.add(module + " " + (loader == null ? null : loader.getName()) + " " + requires.count() + " "
                    + module.getPackages().stream().filter(module::isExported).count() + " " + module.canRead(java.sql.Date.class.getModule()));
        }
        all.forEach(System.out::println);
        System.out.println(new TreeSet<>(java.nio.file.spi.FileSystemProvider.installedProviders().stream().map(it -> it.getScheme()).toList()));
    }

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            System.out.println(step);
            switch (step) {
                case "all" -> all(new Till());
                case "dear" -> all(new DearTill());
                case "loader" -> throughOwnLoader();
                case "collect" -> System.gc();
                case "short" -> blendFor(300, 1);
                case "long" -> blendFor(1000, 0);
                case "surroundings" -> surroundings();
                case "modules" -> modules();
                case "lukewarm" -> {
                    for (int round = 0; round < 900; round++) {
                        lukewarm(round);
                    }
                }
                // Gives the optimiser's thread its time.
                case "pause" -> Thread.sleep(1000);
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
