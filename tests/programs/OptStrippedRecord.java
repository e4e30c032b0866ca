// as-resource: Point
// forms: class

import static support.Hot.warm;

import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/** A record without its attribute, as a shrinker leaves it, is no record: reflection may write its fields. */
public class OptStrippedRecord extends ClassLoader {
    public static void main(String[] args) throws Throwable {
        byte[] file;
        try (InputStream in = OptStrippedRecord.class.getResourceAsStream("Point.bin")) {
            String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            file = text.replace("\0\6Record", "\0\6Unused").getBytes(StandardCharsets.ISO_8859_1);
        }
        Class<?> point = new OptStrippedRecord().defineClass("Point", file, 0, file.length);
        Field origin = point.getDeclaredField("ORIGIN"), x = point.getDeclaredField("x");
        Field.setAccessible(new Field[] {origin, x}, true);
        IntSupplier constant = (IntSupplier) origin.get(null);
        System.out.println(point.isRecord() + " " + warm(turn -> constant.getAsInt()));
        x.setInt(constant, 2);
        System.out.println(constant.getAsInt());
    }
}

record Point(int x) implements IntSupplier {
    static final Point ORIGIN = new Point(1);

    public int getAsInt() { return ORIGIN.x; }
}
