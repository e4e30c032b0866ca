package org.json;

import java.util.HexFormat;

/** Lenient, as documented: comments, bare or single-quoted strings, hex and octal, and the separators ; = and =>. */
public class JSONTokener {
    private static final int END = -1;
    private static final String BARE_TEXT_ENDS = "{}[]/\\:,=;# \t\f";

    private final String text;
    private int position;

    public JSONTokener(String text) {
        this.text = text != null && text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    public Object nextValue() throws JSONException {
        int first = peekClean();
        if (first == END) throw syntaxError("End of input");
        if (first == '"' || first == '\'') return nextString(next());
        return skip('{') ? restOfObject() : skip('[') ? restOfArray() : bareValue();
    }

    private JSONObject restOfObject() throws JSONException {
        JSONObject object = new JSONObject();
        if (skip('}')) return object;
        do {
            Object name = nextValue();
            if (!(name instanceof String key)) {
                throw syntaxError("Names must be strings, but " + name + " is of type " + name.getClass().getName());
            }
            if (!skip(':') && !skip('=')) throw syntaxError("Expected ':' after " + name);
            if (text.startsWith(">", position)) position++;
            object.put(key, nextValue());
        } while (skipSeparator());
        if (nextClean() != '}') throw syntaxError("Unterminated object");
        return object;
    }

    /** A separator with no value beside it stands for null. */
    private JSONArray restOfArray() throws JSONException {
        JSONArray array = new JSONArray();
        if (skip(']')) return array;
        do {
            int first = peekClean();
            if (first == END) break;
            array.put(first == ',' || first == ';' || first == ']' ? null : nextValue());
        } while (skipSeparator());
        if (nextClean() != ']') throw syntaxError("Unterminated array");
        return array;
    }

    private Object bareValue() throws JSONException {
        String word = takeUntil(BARE_TEXT_ENDS);
        if (word.isEmpty()) throw syntaxError("Expected literal value");
        if (word.equalsIgnoreCase("null")) return JSONObject.NULL;
        Object value = Coercion.toBoolean(word);
        if (value == null) value = wholeNumber(word);
        if (value == null) value = Coercion.toNumber(word);
        return value == null ? word : value;
    }

    private static Object wholeNumber(String word) {
        int radix = word.regionMatches(true, 0, "0x", 0, 2) ? 16 : word.startsWith("0") ? 8 : 10;
        try {
            long value = Long.parseLong(radix == 16 ? word.substring(2) : word, radix);
            return value == (int) value ? (Object) (int) value : (Object) value;
        } catch (NumberFormatException notWhole) {
            return null;
        }
    }

    public String nextString(char quote) throws JSONException {
        StringBuilder string = new StringBuilder();
        while (more()) {
            char letter = next();
            if (letter == quote) return string.toString();
            string.append(letter == '\\' ? escaped() : letter);
        }
        throw syntaxError("Unterminated string");
    }

    private char escaped() throws JSONException {
        if (!more() || text.startsWith("u", position) && position + 5 > text.length()) {
            throw syntaxError("Unterminated escape sequence");
        }
        char letter = next();
        int control = "bfnrt".indexOf(letter);
        if (letter != 'u') return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
        String digits = next(4);
        if (!digits.chars().allMatch(HexFormat::isHexDigit)) throw syntaxError("Invalid escape sequence: " + digits);
        return (char) HexFormat.fromHexDigits(digits);
    }

    /** Passes over white space and comments, and gives what follows without taking it. */
    private int peekClean() throws JSONException {
        while (more()) {
            char letter = text.charAt(position);
            if (" \t\r\n".indexOf(letter) >= 0) {
                position++;
            } else if (letter == '#' || text.startsWith("//", position)) {
                takeUntil("");
            } else if (text.startsWith("/*", position)) {
                position += 2;
                if (text.indexOf("*/", position) < 0) throw syntaxError("Unterminated comment");
                skipPast("*/");
            } else {
                return letter;
            }
        }
        return END;
    }

    private boolean skip(char wanted) throws JSONException {
        boolean isThere = peekClean() == wanted;
        if (isThere) position++;
        return isThere;
    }

    private boolean skipSeparator() throws JSONException {
        return skip(',') || skip(';');
    }

    /** The end of the line stops it too. */
    private String takeUntil(String ends) {
        int start = position;
        while (more() && ends.indexOf(text.charAt(position)) < 0 && "\r\n".indexOf(text.charAt(position)) < 0) position++;
        return text.substring(start, position);
    }

    public boolean more() {
        return position < text.length();
    }

    public char next() {
        return more() ? text.charAt(position++) : '\0';
    }

    public char next(char wanted) throws JSONException {
        char actual = next();
        if (actual != wanted) throw syntaxError("Expected " + wanted + " but was " + actual);
        return actual;
    }

    public String next(int length) throws JSONException {
        if (length > text.length() - position) throw syntaxError(length + " is out of bounds");
        position += length;
        return text.substring(position - length, position);
    }

    public char nextClean() throws JSONException {
        peekClean();
        return next();
    }

    public String nextTo(String ends) {
        return takeUntil(ends).trim();
    }

    public String nextTo(char end) {
        return nextTo(String.valueOf(end));
    }

    public void skipPast(String wanted) {
        int at = text.indexOf(wanted, position);
        position = at < 0 ? text.length() : at + wanted.length();
    }

    public char skipTo(char wanted) {
        int at = text.indexOf(wanted, position);
        if (at < 0) return '\0';
        position = at;
        return wanted;
    }

    public void back() {
        position = Math.max(0, position - 1);
    }

    public static int dehexchar(char digit) {
        return HexFormat.isHexDigit(digit) ? HexFormat.fromHexDigit(digit) : -1;
    }

    public JSONException syntaxError(String message) {
        return new JSONException(message + this);
    }

    @Override
    public String toString() {
        return " at character " + position + " of " + text;
    }
}
