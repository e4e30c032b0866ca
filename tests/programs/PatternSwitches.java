// since: 21
// forms: class

import java.util.List;

/** Switches over patterns, which javac links through SwitchBootstraps. */
public class PatternSwitches {
    sealed interface Shape permits Circle, Square, Compass {}
    record Circle(int radius) implements Shape {}
    record Square(int side) implements Shape {}
    record Pair(Object first, Object second) {}

    enum Compass implements Shape { NORTH, EAST { @Override public String toString() { return "east"; } }, SOUTH }
    enum Other { NORTH }

    static class Lazy {
        enum Level { LOW, HIGH; static { System.out.println("Level is initialised"); } }
    }

    static String types(Object o) {
        return switch (o) {
            case null -> "null";
            case String s when s.isEmpty() -> "empty";
            case String s when s.length() > 3 -> "long";
            case CharSequence s -> "text";
            case Integer i when i < 0 -> "negative";
            case Number n -> "number";
            case int[] a -> "ints";
            case String[] a -> "strings";
            case Object[] a -> "objects";
            case Pair(Circle(int r), Square(int s)) when r == s -> "fitting";
            case Pair(Shape a, var b) -> "shape and " + types(b);
            case Compass.NORTH -> "north";
            case Compass.EAST -> "east";
            case Lazy.Level.HIGH -> "high";
            case Enum<?> e -> "enum " + e.name();
            case Object rest -> "rest";
        };
    }

    static String strings(String text) {
        return switch (text) {
            case "a", "\u20ac" -> "constant";
            case String s when s.startsWith("a") -> "starts";
            case "ab" -> "never";
            case "b" -> "b";
            case String s -> "other";
        };
    }

    static String integers(Integer number) {
        return switch (number) {
            case 1, -70000 -> "constant";
            case Integer i when i > 5 -> "large";
            case 3 -> "three";
            case null, default -> "other";
        };
    }

    static String characters(Character letter) {
        return switch (letter) {
            case 'a', '\uffff' -> "constant";
            case Character c when c > 'm' -> "late";
            default -> "other";
        };
    }

    static String bytes(Byte number) {
        return switch (number) {
            case -1 -> "constant";
            case Byte b -> "other";
        };
    }

    static String enums(Compass point) {
        return switch (point) {
            case null -> "null";
            case NORTH -> "north";
            case Compass c when c.ordinal() == 2 -> "third";
            case EAST -> "east";
            case Compass c -> "never";
        };
    }

    static int area(Shape shape) {
        return switch (shape) {
            case Circle(int r) -> 3 * r * r;
            case Square s -> s.side() * s.side();
            case Compass.NORTH, Compass.SOUTH -> 1;
            case Compass.EAST -> 2;
        };
    }

    public static void main(String[] args) {
        Object[] objects = {
            null, "", "long one", "ab", new StringBuilder(), -1, 1, 2.5, new int[0], new String[0], new Pair[0], new long[0],
            new Pair(new Circle(2), new Square(2)), new Pair(new Circle(2), new Square(3)), new Pair("", ""),
            Compass.NORTH, Compass.EAST, Compass.SOUTH, Other.NORTH, 'c',
        };
        List<Shape> shapes = List.of(new Circle(2), new Square(3), Compass.NORTH, Compass.EAST);
        String first = null;
        for (int round = 0; round < 1500; round++) {
            StringBuilder out = new StringBuilder();
            for (Object o : objects) out.append(types(o)).append(", ");
            for (String s : new String[] {new String("a"), "\u20ac", "ab", "b", ""}) out.append(strings(s)).append(", ");
            for (Integer i : new Integer[] {1, -70000, 6, 3, 4, null}) out.append(integers(i)).append(", ");
            for (char c : "a\uffffzb".toCharArray()) out.append(characters(c)).append(", ");
            out.append(bytes((byte) -1)).append(", ").append(bytes((byte) 1)).append(", ").append(enums(null));
            for (Compass c : Compass.values()) out.append(", ").append(enums(c));
            for (Shape s : shapes) out.append(", ").append(area(s));
            if (!out.toString().equals(first)) System.out.println(first = out.toString());
        }
        System.out.println(types(Lazy.Level.LOW) + ", " + types(Lazy.Level.HIGH));
        try {
            area(null);
        } catch (NullPointerException e) {
            System.out.println("no shape");
        }
    }
}
