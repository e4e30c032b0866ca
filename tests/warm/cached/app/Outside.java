import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/** Prints what its initialiser has read from outside, through hot code that has folded those values. */
public class Outside {
    static final int PROPERTY = Integer.getInteger("value");
    static final String VARIABLE = System.getenv("VALUE");
    static final String FILE = read("value");
    static final Path FOLDER = Path.of("").toAbsolutePath().getFileName();
    static final Locale LOCALE = Locale.getDefault();
    static final String ZONE = TimeZone.getDefault().getID();
    static final long TIME = System.currentTimeMillis();
    static final long TICKS = System.nanoTime();
    static final long RANDOM = new Random().nextLong();
    static final UUID SECURE = UUID.randomUUID();
    static final long PROCESS = ProcessHandle.current().pid();

    static String read(String name) {
        try {
            return Files.readString(Path.of(name));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static Object[] values() {
        return new Object[] {PROPERTY, VARIABLE, FILE, FOLDER, LOCALE, ZONE, TIME, TICKS, RANDOM, SECURE, PROCESS};
    }

    static Object[] objects() {
        return new Object[] {VARIABLE, FILE, FOLDER, LOCALE, ZONE, SECURE};
    }

    public static void main(String[] arguments) {
        Object[] values = null, objects = null;
        for (int round = 0; round < 100; round++) {
            values = values();
            objects = objects();
        }
        if (!Arrays.asList(values).containsAll(Arrays.asList(objects))) {
            throw new AssertionError(Arrays.toString(objects));
        }
        for (Object value : values) {
            System.out.println(value instanceof Locale locale ? locale.getLanguage() : value);
        }
    }
}
