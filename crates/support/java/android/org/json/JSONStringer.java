package org.json;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

public class JSONStringer {
    private final StringBuilder out = new StringBuilder();
    /** The bracket that closes each open array or object, the innermost first. */
    private final Deque<Character> closers = new ArrayDeque<>();
    /** Null for compact text. */
    private final String indent;
    private boolean isScopeEmpty;
    private boolean awaitsValue;

    public JSONStringer() {
        indent = null;
    }

    JSONStringer(int indentSpaces) {
        indent = " ".repeat(indentSpaces);
    }

    public JSONStringer array() throws JSONException {
        return open('[', ']');
    }

    public JSONStringer endArray() throws JSONException {
        return close(']');
    }

    public JSONStringer object() throws JSONException {
        return open('{', '}');
    }

    public JSONStringer endObject() throws JSONException {
        return close('}');
    }

    public JSONStringer key(String name) throws JSONException {
        if (name == null) throw new JSONException("Names must be non-null");
        checkNesting(isIn('}') && !awaitsValue);
        separate();
        out.append(quoted(name)).append(indent == null ? ":" : ": ");
        awaitsValue = true;
        return this;
    }

    public JSONStringer value(Object value) throws JSONException {
        checkNesting(!closers.isEmpty());
        write(value);
        return this;
    }

    public JSONStringer value(boolean value) throws JSONException {
        return value((Object) value);
    }

    public JSONStringer value(double value) throws JSONException {
        return value((Object) value);
    }

    public JSONStringer value(long value) throws JSONException {
        return value((Object) value);
    }

    @Override
    public String toString() {
        return out.isEmpty() ? null : out.toString();
    }

    String document(Object value) throws JSONException {
        write(value);
        return out.toString();
    }

    private void write(Object value) throws JSONException {
        if (value instanceof JSONArray array) {
            array();
            for (Object element : array.elements) write(element);
            endArray();
        } else if (value instanceof JSONObject object) {
            object();
            for (Map.Entry<String, Object> member : object.members.entrySet()) key(member.getKey()).write(member.getValue());
            endObject();
        } else {
            boolean isLiteral = value instanceof Boolean || JSONObject.NULL.equals(value);
            String text = value instanceof Number number ? JSONObject.numberToString(number)
                    : isLiteral ? String.valueOf(value) : quoted(value.toString());
            startValue();
            out.append(text);
        }
    }

    private JSONStringer open(char opener, char closer) throws JSONException {
        startValue();
        out.append(opener);
        closers.push(closer);
        isScopeEmpty = true;
        return this;
    }

    private JSONStringer close(char closer) throws JSONException {
        checkNesting(isIn(closer) && !awaitsValue);
        closers.pop();
        if (!isScopeEmpty) breakLine();
        out.append(closer);
        isScopeEmpty = false;
        return this;
    }

    private void startValue() throws JSONException {
        checkNesting(awaitsValue || isIn(']') || out.isEmpty());
        if (isIn(']')) separate();
        awaitsValue = false;
    }

    private void separate() {
        if (!isScopeEmpty) out.append(',');
        isScopeEmpty = false;
        breakLine();
    }

    private void breakLine() {
        if (indent != null) out.append('\n').append(indent.repeat(closers.size()));
    }

    private boolean isIn(char closer) {
        return !closers.isEmpty() && closers.peek() == closer;
    }

    private static void checkNesting(boolean isRight) throws JSONException {
        if (!isRight) throw new JSONException("Nesting problem");
    }

    static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            int escape = "\"\\/\b\f\n\r\t".indexOf(letter);
            if (escape >= 0) {
                quoted.append('\\').append("\"\\/bfnrt".charAt(escape));
            } else if (letter < ' ') {
                quoted.append(String.format("\\u%04x", (int) letter));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }
}
