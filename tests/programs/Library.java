// options: -Dsun.misc.unsafe.memory.access=allow
// gc-stress: 5000

import static support.Report.*;

import java.io.*;
import java.lang.reflect.Field;
import java.math.*;
import java.nio.charset.*;
import java.security.MessageDigest;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.regex.Pattern;
import sun.misc.Unsafe;

/** Parts of the class library that lean on the VM: strings, serialization, services, other modules and Unsafe. */
public class Library {
    static class Unserializable { int reset = 1; }

    static class Saved extends Unserializable implements Serializable {
        static final List<String> WITH_INITIALISER = new ArrayList<>();
        private static final long serialVersionUID = 1;
        final long[] numbers = {1, 2};
        transient int skipped = 5;
        Object self = this, map = new TreeMap<>(Map.of("k", DayOfWeek.MONDAY));
    }

    public static void main(String[] args) throws Exception {
        String latin = "caf\u00e9 au lait, s'il vous pla\u00eet", wide = latin + " \u20ac\ud83d\ude00\0";
        for (String s : List.of(latin, wide)) {
            show("string", s.length(), s.hashCode(), s.indexOf("lait"), s.lastIndexOf('l'), s.indexOf(0x1F600), s.compareTo(latin),
                    s.toUpperCase(Locale.ROOT).substring(0, 4), s.getBytes(StandardCharsets.UTF_8).length,
                    new String(s.getBytes("UTF-16LE"), "UTF-16LE").equals(s), new String(s.toCharArray()).intern() == s);
        }
        show("charset", "\u65e5\u672c".getBytes(Charset.forName("Shift_JIS")));
        show("format", String.format(Locale.ROOT, "%08.3f %,d %x %-4s|", Math.PI, 1234567, -1L, 'c'), String.format(Locale.GERMANY, "%,.2f", 1234.5));
        show("regex", Pattern.compile("(?<word>\\p{L}+)\\s").matcher(latin).replaceAll("<${word}>"));
        show("numbers", BigInteger.TWO.pow(200).modPow(BigInteger.valueOf(65537), BigInteger.TEN.pow(40).add(BigInteger.ONE)),
                BigDecimal.TEN.sqrt(new MathContext(30)), Double.parseDouble("2.2250738585072012e-308"));
        show("time", Instant.ofEpochSecond(1_000_000_000).atZone(ZoneId.of("Europe/Paris")).format(DateTimeFormatter.ISO_ZONED_DATE_TIME),
                Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 600_000);
        show("digest", HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(wide.getBytes("UTF-8"))), UUID.randomUUID().version());
        show("other modules", java.sql.Date.valueOf("2001-02-03"), java.util.logging.Logger.getLogger("a.b").getName());
        show("system", System.getProperty("java.specification.version"), Runtime.version().feature(), System.getProperty("java.class.version"),
                System.getenv("LC_ALL"), Runtime.getRuntime().availableProcessors() > 0, System.in.read());
        Process child = new ProcessBuilder("sh", "-c", "echo from a child; exit 3").start();
        show("process", new String(child.getInputStream().readAllBytes()).trim(), child.waitFor());

        PrintStream original = System.out;
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setOut(new PrintStream(captured));
        for (int i = 0; i < 2000; i++) {
            if (i == 1999) System.setOut(original);
            System.out.print('.');
        }
        show("redirected", captured.size());

        Saved saved = new Saved();
        saved.reset = 2;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(saved); }
        Saved copy = (Saved) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        show("serialized", copy.numbers, copy.skipped, copy.reset, copy.self == copy, copy.map);

        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        Saved blank = (Saved) unsafe.allocateInstance(Saved.class);
        long offset = unsafe.objectFieldOffset(Saved.class.getDeclaredField("skipped")), memory = unsafe.allocateMemory(16);
        unsafe.setMemory(memory, 16, (byte) 1);
        unsafe.copyMemory(null, memory, copy.numbers, Unsafe.ARRAY_LONG_BASE_OFFSET, 8);
        unsafe.freeMemory(memory);
        Field list = Saved.class.getDeclaredField("WITH_INITIALISER");
        show("unsafe", blank.numbers, unsafe.compareAndSwapInt(blank, offset, 0, 9), blank.skipped, copy.numbers,
                unsafe.getObject(unsafe.staticFieldBase(list), unsafe.staticFieldOffset(list)) == Saved.WITH_INITIALISER);
    }
}
