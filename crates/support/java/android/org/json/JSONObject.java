package org.json;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Android's org.json, which differs from the library of that name: names keep their order, and getters coerce. */
public class JSONObject {
    public static final Object NULL = new Object() {
        @Override
        public boolean equals(Object other) {
            return other == null || other == this;
        }

        @Override
        public int hashCode() {
            return 0;
        }

        @Override
        public String toString() {
            return "null";
        }
    };

    final Map<String, Object> members = new LinkedHashMap<>();

    public JSONObject() {}

    public JSONObject(Map<?, ?> source) {
        source.forEach((name, value) -> members.put(Objects.requireNonNull((String) name, "key == null"), wrap(value)));
    }

    public JSONObject(String json) throws JSONException {
        this(new JSONTokener(json));
    }

    public JSONObject(JSONTokener source) throws JSONException {
        Object value = source.nextValue();
        members.putAll(Coercion.require(Coercion.to(JSONObject.class, value), value, null, "JSONObject").members);
    }

    public JSONObject(JSONObject source, String[] names) throws JSONException {
        for (String name : names) putOpt(name, source.opt(name));
    }

    public int length() {
        return members.size();
    }

    public JSONObject put(String name, boolean value) throws JSONException {
        return put(name, (Object) value);
    }

    public JSONObject put(String name, double value) throws JSONException {
        return put(name, (Object) value);
    }

    public JSONObject put(String name, int value) throws JSONException {
        return put(name, (Object) value);
    }

    public JSONObject put(String name, long value) throws JSONException {
        return put(name, (Object) value);
    }

    /** Null removes the name. */
    public JSONObject put(String name, Object value) throws JSONException {
        if (value == null) {
            members.remove(name);
        } else {
            members.put(checked(name), Coercion.finite(value));
        }
        return this;
    }

    public JSONObject putOpt(String name, Object value) throws JSONException {
        return name == null || value == null ? this : put(name, value);
    }

    public JSONObject accumulate(String name, Object value) throws JSONException {
        Object present = opt(checked(name));
        if (present == null) return put(name, value);
        JSONArray all = present instanceof JSONArray array ? array : new JSONArray().put(present);
        return put(name, all.put(Coercion.finite(value)));
    }

    public JSONObject append(String name, Object value) throws JSONException {
        JSONArray all = has(checked(name)) ? getJSONArray(name) : new JSONArray();
        return put(name, all.put(Coercion.finite(value)));
    }

    private static String checked(String name) throws JSONException {
        if (name == null) throw new JSONException("Names must be non-null");
        return name;
    }

    public Object remove(String name) {
        return members.remove(name);
    }

    public boolean has(String name) {
        return members.containsKey(name);
    }

    public Object get(String name) throws JSONException {
        Object value = opt(name);
        if (value == null) throw new JSONException("No value for " + name);
        return value;
    }

    public Object opt(String name) {
        return members.get(name);
    }

    public boolean getBoolean(String name) throws JSONException {
        Object value = get(name);
        return Coercion.require(Coercion.toBoolean(value), value, name, "boolean");
    }

    public boolean optBoolean(String name) {
        return optBoolean(name, false);
    }

    public boolean optBoolean(String name, boolean fallback) {
        Boolean value = Coercion.toBoolean(opt(name));
        return value == null ? fallback : value;
    }

    public double getDouble(String name) throws JSONException {
        Object value = get(name);
        return Coercion.require(Coercion.toNumber(value), value, name, "double").doubleValue();
    }

    public double optDouble(String name) {
        return optDouble(name, Double.NaN);
    }

    public double optDouble(String name, double fallback) {
        Number value = Coercion.toNumber(opt(name));
        return value == null ? fallback : value.doubleValue();
    }

    public int getInt(String name) throws JSONException {
        Object value = get(name);
        return Coercion.require(Coercion.toNumber(value), value, name, "int").intValue();
    }

    public int optInt(String name) {
        return optInt(name, 0);
    }

    public int optInt(String name, int fallback) {
        Number value = Coercion.toNumber(opt(name));
        return value == null ? fallback : value.intValue();
    }

    public long getLong(String name) throws JSONException {
        Object value = get(name);
        return Coercion.require(Coercion.toNumber(value), value, name, "long").longValue();
    }

    public long optLong(String name) {
        return optLong(name, 0);
    }

    public long optLong(String name, long fallback) {
        Number value = Coercion.toNumber(opt(name));
        return value == null ? fallback : value.longValue();
    }

    public String getString(String name) throws JSONException {
        Object value = get(name);
        return Coercion.require(Coercion.toText(value), value, name, "String");
    }

    public String optString(String name) {
        return optString(name, "");
    }

    public String optString(String name, String fallback) {
        String value = Coercion.toText(opt(name));
        return value == null ? fallback : value;
    }

    public JSONArray getJSONArray(String name) throws JSONException {
        return Coercion.require(optJSONArray(name), get(name), name, "JSONArray");
    }

    public JSONArray optJSONArray(String name) {
        return Coercion.to(JSONArray.class, opt(name));
    }

    public JSONObject getJSONObject(String name) throws JSONException {
        return Coercion.require(optJSONObject(name), get(name), name, "JSONObject");
    }

    public JSONObject optJSONObject(String name) {
        return Coercion.to(JSONObject.class, opt(name));
    }

    public boolean isNull(String name) {
        return JSONObject.NULL.equals(opt(name));
    }

    public JSONArray toJSONArray(JSONArray names) throws JSONException {
        if (names == null || names.length() == 0) return null;
        JSONArray values = new JSONArray();
        for (Object name : names.elements) values.put(opt(Coercion.toText(name)));
        return values;
    }

    public Iterator<String> keys() {
        return keySet().iterator();
    }

    public Set<String> keySet() {
        return members.keySet();
    }

    public JSONArray names() {
        return members.isEmpty() ? null : new JSONArray(keySet());
    }

    /** Null if a value cannot be written. */
    @Override
    public String toString() {
        try {
            return new JSONStringer().document(this);
        } catch (JSONException unwritable) {
            return null;
        }
    }

    public String toString(int indentSpaces) throws JSONException {
        return new JSONStringer(indentSpaces).document(this);
    }

    public static String numberToString(Number number) throws JSONException {
        if (number == null) throw new JSONException("Number must be non-null");
        Coercion.finite(number);
        if (number.equals(-0.0)) return "-0";
        return number.doubleValue() == (double) number.longValue() ? Long.toString(number.longValue()) : number.toString();
    }

    public static String quote(String text) {
        return JSONStringer.quoted(Objects.toString(text, ""));
    }

    /** Null for what has no JSON form. */
    public static Object wrap(Object value) {
        if (value == null) return NULL;
        if (value == NULL || value instanceof JSONObject || value instanceof JSONArray) return value;
        try {
            if (value instanceof Collection<?> collection) return new JSONArray(collection);
            if (value instanceof Map<?, ?> map) return new JSONObject(map);
            if (value.getClass().isArray()) return new JSONArray(value);
        } catch (JSONException | RuntimeException unwrappable) {
            return null;
        }
        boolean isScalar = value instanceof Boolean || value instanceof Character || value instanceof Byte
                || value instanceof Short || value instanceof Integer || value instanceof Long || value instanceof Float
                || value instanceof Double;
        if (isScalar) return value;
        return value.getClass().getName().startsWith("java.") ? value.toString() : null;
    }
}
