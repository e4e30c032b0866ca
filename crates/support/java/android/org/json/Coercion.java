package org.json;

/** The documented conversions between types of value. Each gives null where there is none. */
final class Coercion {
    private Coercion() {}

    static Boolean toBoolean(Object value) {
        if (!(value instanceof String text)) return value instanceof Boolean truth ? truth : null;
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? Boolean.valueOf(text) : null;
    }

    /** Text goes by way of a double, which the documentation warns loses digits. */
    static Number toNumber(Object value) {
        if (!(value instanceof String text)) return value instanceof Number number ? number : null;
        try {
            return Double.valueOf(text);
        } catch (NumberFormatException notNumeric) {
            return null;
        }
    }

    static String toText(Object value) {
        return value == null ? null : value.toString();
    }

    static <T> T to(Class<T> type, Object value) {
        return type.isInstance(value) ? type.cast(value) : null;
    }

    /** `place` is the name or index that `value` came from, or null. */
    static <T> T require(T converted, Object value, Object place, String type) throws JSONException {
        if (converted != null) return converted;
        String at = place == null ? "" : " at " + place;
        throw new JSONException(
                "Value " + value + at + " of type " + value.getClass().getName() + " cannot be converted to " + type);
    }

    static Object finite(Object value) throws JSONException {
        if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
            throw new JSONException("Forbidden numeric value: " + value);
        }
        return value;
    }
}
