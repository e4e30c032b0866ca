// invokedynamic: keep

import static support.Report.*;

/** String concatenation of every type, with constants that hold the recipe's own tags. */
public class StringConcat {
    static class Text {
        final String text;
        Text(String text) { this.text = text; }
        @Override public String toString() { if ("".equals(text)) throw new IllegalStateException("no text"); return text; }
    }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, String t, Object o) {
        return z + "|" + b + "|" + c + "|" + s + "|" + i + "|" + j + "|" + f + "|" + d + "|" + t + "|" + o;
    }

    static String pair(String a, String b) { return a + b; }

    static String tags(int n) { return "\1" + n + "\2" + n + "\1\2"; }

    static String many(long a, double b) {
        return "" + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b + a + b;
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            show("lowest", all(false, Byte.MIN_VALUE, ' ', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, -0f, Double.MIN_VALUE, null, null));
            show("wide", all(true, (byte) 1, '\u20ac', (short) 0, 10, 1L << 40, Float.NaN, 1e21, "\u00e9", new Text("\ud83d\ude00")));
            show("null from toString", "<" + new Text(null) + ">");
            attempt("toString throws", () -> "<" + new Text("") + ">");
            show("pairs", pair(null, null), pair("", "").isEmpty(), pair("\u00ff", "\u0100").length(), pair("a", "") != "a",
                    pair("a", "b").intern() == "ab");
            show("tags", tags(7).chars().toArray());
            show("many", many(-1, 0.5));
            String text = null;
            text += 'c';
            text += (char) (text.charAt(4) + 1);
            text += text.charAt(4) + 1;
            show("compound", text);
        });
    }
}
