package android.text;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The methods that work on plain text. Those that need spans, paints or parcels are absent. */
public class TextUtils {
    private TextUtils() {}

    public static boolean isEmpty(CharSequence text) {
        return text == null || text.length() == 0;
    }

    public static boolean equals(CharSequence one, CharSequence other) {
        return one == other || one != null && other != null && CharSequence.compare(one, other) == 0;
    }

    public static boolean isDigitsOnly(CharSequence text) {
        return text.codePoints().allMatch(Character::isDigit);
    }

    public static boolean isGraphic(CharSequence text) {
        return text.codePoints().anyMatch(TextUtils::isPrintable);
    }

    public static boolean isGraphic(char letter) {
        return isPrintable(letter);
    }

    private static boolean isPrintable(int point) {
        return switch (Character.getType(point)) {
            case Character.CONTROL, Character.FORMAT, Character.SURROGATE, Character.UNASSIGNED,
                    Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR, Character.SPACE_SEPARATOR -> false;
            default -> true;
        };
    }

    public static int getTrimmedLength(CharSequence text) {
        return text.toString().trim().length();
    }

    public static String join(CharSequence delimiter, Object[] tokens) {
        return join(delimiter, Arrays.asList(tokens));
    }

    public static String join(CharSequence delimiter, Iterable<?> tokens) {
        StringJoiner joined = new StringJoiner(String.valueOf(delimiter));
        for (Object token : tokens) joined.add(String.valueOf(token));
        return joined.toString();
    }

    public static CharSequence concat(CharSequence... parts) {
        return parts.length == 1 ? parts[0] : join("", parts);
    }

    public static String[] split(String text, String expression) {
        return text.isEmpty() ? new String[0] : text.split(expression, -1);
    }

    public static String[] split(String text, Pattern pattern) {
        return text.isEmpty() ? new String[0] : pattern.split(text, -1);
    }

    public static String substring(CharSequence text, int start, int end) {
        return text.subSequence(start, end).toString();
    }

    public static CharSequence stringOrSpannedString(CharSequence text) {
        return text == null ? null : text.toString();
    }

    public static void getChars(CharSequence text, int start, int end, char[] target, int offset) {
        text.toString().getChars(start, end, target, offset);
    }

    public static boolean regionMatches(CharSequence one, int start, CharSequence other, int otherStart, int length) {
        return substring(one, start, start + length).equals(substring(other, otherStart, otherStart + length));
    }

    public static int indexOf(CharSequence text, char wanted) {
        return indexOf(text, wanted, 0);
    }

    public static int indexOf(CharSequence text, char wanted, int start) {
        return text.toString().indexOf(wanted, start);
    }

    public static int indexOf(CharSequence text, char wanted, int start, int end) {
        int index = indexOf(text, wanted, start);
        return index < end ? index : -1;
    }

    public static int indexOf(CharSequence text, CharSequence wanted) {
        return indexOf(text, wanted, 0);
    }

    public static int indexOf(CharSequence text, CharSequence wanted, int start) {
        return text.toString().indexOf(wanted.toString(), start);
    }

    public static int indexOf(CharSequence text, CharSequence wanted, int start, int end) {
        int index = indexOf(text, wanted, start);
        return index + wanted.length() <= end ? index : -1;
    }

    public static int lastIndexOf(CharSequence text, char wanted) {
        return text.toString().lastIndexOf(wanted);
    }

    public static int lastIndexOf(CharSequence text, char wanted, int last) {
        return text.toString().lastIndexOf(wanted, last);
    }

    public static int lastIndexOf(CharSequence text, char wanted, int start, int last) {
        int index = lastIndexOf(text, wanted, last);
        return index >= start ? index : -1;
    }

    public static String htmlEncode(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("'", "&#39;")
                .replace("\"", "&quot;");
    }

    public interface StringSplitter extends Iterable<String> {
        void setString(String text);
    }

    /** A delimiter at the very end gives no empty last part. */
    public static class SimpleStringSplitter implements StringSplitter, Iterator<String> {
        private final char delimiter;
        private String text = "";
        private int position;

        public SimpleStringSplitter(char delimiter) {
            this.delimiter = delimiter;
        }

        @Override
        public void setString(String text) {
            this.text = text;
            position = 0;
        }

        @Override
        public Iterator<String> iterator() {
            return this;
        }

        @Override
        public boolean hasNext() {
            return position < text.length();
        }

        @Override
        public String next() {
            if (position > text.length()) throw new NoSuchElementException();
            int end = text.indexOf(delimiter, position);
            String part = text.substring(position, end < 0 ? text.length() : end);
            position += part.length() + 1;
            return part;
        }
    }
}
