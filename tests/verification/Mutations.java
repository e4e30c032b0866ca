import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.Adler32;

/** Runs damaged copies of a class file or DEX file that has `Specimen`, and counts the outcomes. Arguments: file, first seed, count. */
public class Mutations {
    public static void main(String[] args) throws Exception {
        byte[] original = Files.readAllBytes(Path.of(args[0]));
        Map<String, Integer> counts = new TreeMap<>();
        for (int first = Integer.parseInt(args[1]), seed = first; seed < first + Integer.parseInt(args[2]); seed++) {
            byte[] bytes = damaged(original, new Random(seed * 0x9e3779b97f4a7c15L));
            String[] outcome = {"endless"};
            Thread thread = new Thread(() -> outcome[0] = attempt(bytes));
            thread.setDaemon(true);
            // After a crash, the last line names the seed.
            System.err.println(seed);
            thread.start();
            thread.join(200);
            counts.merge(outcome[0], 1, Integer::sum);
        }
        counts.forEach((outcome, count) -> System.out.println(outcome + " " + count));
    }

    static boolean isDex(byte[] bytes) {
        return bytes[0] == 'd';
    }

    /** Small steps turn an opcode, a register or an index into its neighbour, which gets past the checks of format. */
    static byte[] damaged(byte[] original, Random random) {
        byte[] bytes = original.clone();
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            int at = 12 + random.nextInt(bytes.length - 12);
            bytes[at] += new int[] {1, -1, 2, 16, -16, random.nextInt(256)}[random.nextInt(6)];
        }
        if (isDex(bytes)) {
            Adler32 checksum = new Adler32();
            checksum.update(bytes, 12, bytes.length - 12);
            ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(8, (int) checksum.getValue());
        }
        return bytes;
    }

    static String attempt(byte[] bytes) {
        try {
            Class<?> specimen = isDex(bytes) ? fromDex(bytes) : new ClassLoader() {
                Class<?> define() { return defineClass("Specimen", bytes, 0, bytes.length); }
            }.define();
            for (int round = 0; round < 4; round++) specimen.getMethod("run").invoke(null).toString();
            return "result";
        } catch (Throwable thrown) {
            if (thrown instanceof java.lang.reflect.InvocationTargetException) thrown = thrown.getCause();
            thrown.getMessage();
            thrown.getStackTrace();
            return thrown.getClass().getSimpleName();
        }
    }

    /** The parent supplies `Base`, and hides the sound `Specimen`. */
    static Class<?> fromDex(byte[] bytes) throws Exception {
        ClassLoader parent = new ClassLoader() {
            @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.equals("Specimen")) throw new ClassNotFoundException(name);
                return super.loadClass(name, resolve);
            }
        };
        var constructor = Class.forName("dalvik.system.InMemoryDexClassLoader").getConstructor(ByteBuffer.class, ClassLoader.class);
        return ((ClassLoader) constructor.newInstance(ByteBuffer.wrap(bytes), parent)).loadClass("Specimen");
    }
}
