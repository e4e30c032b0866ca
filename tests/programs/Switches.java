// gc-stress: 5000

import static support.Report.*;

/** Dense, sparse, string and enum switches, at and beyond their bounds. */
public class Switches {
    enum Colour { RED, GREEN, BLUE; int weight() { return this == GREEN ? 7 : 1; } }

    static int dense(int n) {
        int result = 0;
        switch (n) {
            case -2: result += 1;
            case -1: result += 2; break;
            case 0: return 50;
            default: result = 1000;
            case 2: result += 4;
            case 3: result += 8;
        }
        return result;
    }

    static int sparse(int n) {
        return switch (n) { case Integer.MIN_VALUE -> 1; case -1000 -> 2; case 0 -> 3; case 77, 1 << 20 -> 4;
            case Integer.MAX_VALUE -> 5; default -> 0; };
    }

    static int top(int n) {
        return switch (n) { case 0x7FFF_FFFD -> 1; case 0x7FFF_FFFE -> 2; case 0x7FFF_FFFF -> 3; default -> 0; };
    }

    static int bottom(int n) {
        return switch (n) { case 0x8000_0000 -> 1; case 0x8000_0001 -> 2; case 0x8000_0002 -> 3; default -> 0; };
    }

    /** "Aa" and "BB" have the same hash. */
    static int text(String s) {
        return switch (s) { case "Aa" -> 1; case "BB" -> 2; case "" -> 3; default -> { yield -s.length(); } };
    }

    static int colour(Colour c) {
        return switch (c) { case RED -> 10; case GREEN, BLUE -> 20 + c.weight(); };
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            for (int n : new int[] {Integer.MIN_VALUE, Integer.MIN_VALUE + 2, -1000, -3, -2, -1, 0, 1, 2, 3, 4, 77,
                    1 << 20, Integer.MAX_VALUE - 2, Integer.MAX_VALUE}) {
                show("int " + n, dense(n), sparse(n), top(n), bottom(n));
            }
            show("strings", text("Aa"), text("BB"), text("C#"), text(""));
            for (Colour c : Colour.values()) show(c.name(), colour(c), Colour.valueOf(c.name()) == c);
            fails("null string", () -> text(null));
            fails("null enum", () -> colour(null));
            fails("no constant", () -> Colour.valueOf("PINK"));
        });
    }
}
