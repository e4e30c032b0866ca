package org.json;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

public class JSONArray {
    /** Null is a gap, which get refuses, and JSONObject.NULL is a value. */
    final List<Object> elements = new ArrayList<>();

    public JSONArray() {}

    public JSONArray(Collection<?> source) {
        if (source != null) source.forEach(value -> elements.add(JSONObject.wrap(value)));
    }

    public JSONArray(String json) throws JSONException {
        this(new JSONTokener(json));
    }

    public JSONArray(JSONTokener source) throws JSONException {
        Object value = source.nextValue();
        elements.addAll(Coercion.require(Coercion.to(JSONArray.class, value), value, null, "JSONArray").elements);
    }

    public JSONArray(Object array) throws JSONException {
        if (!array.getClass().isArray()) throw new JSONException("Not a primitive array: " + array.getClass());
        for (int index = 0; index < Array.getLength(array); index++) elements.add(JSONObject.wrap(Array.get(array, index)));
    }

    public int length() {
        return elements.size();
    }

    public JSONArray put(boolean value) {
        return put((Object) value);
    }

    public JSONArray put(double value) throws JSONException {
        return put(Coercion.finite(value));
    }

    public JSONArray put(int value) {
        return put((Object) value);
    }

    public JSONArray put(long value) {
        return put((Object) value);
    }

    public JSONArray put(Object value) {
        elements.add(value);
        return this;
    }

    public JSONArray put(int index, boolean value) throws JSONException {
        return put(index, (Object) value);
    }

    public JSONArray put(int index, double value) throws JSONException {
        return put(index, (Object) value);
    }

    public JSONArray put(int index, int value) throws JSONException {
        return put(index, (Object) value);
    }

    public JSONArray put(int index, long value) throws JSONException {
        return put(index, (Object) value);
    }

    public JSONArray put(int index, Object value) throws JSONException {
        Coercion.finite(value);
        while (elements.size() <= index) elements.add(null);
        elements.set(index, value);
        return this;
    }

    private boolean has(int index) {
        return index >= 0 && index < elements.size();
    }

    public Object remove(int index) {
        return has(index) ? elements.remove(index) : null;
    }

    public Object get(int index) throws JSONException {
        if (!has(index)) throw new JSONException("Index " + index + " out of range [0.." + length() + ")");
        if (opt(index) == null) throw new JSONException("Value at " + index + " is null.");
        return opt(index);
    }

    public Object opt(int index) {
        return has(index) ? elements.get(index) : null;
    }

    public boolean getBoolean(int index) throws JSONException {
        Object value = get(index);
        return Coercion.require(Coercion.toBoolean(value), value, index, "boolean");
    }

    public boolean optBoolean(int index) {
        return optBoolean(index, false);
    }

    public boolean optBoolean(int index, boolean fallback) {
        Boolean value = Coercion.toBoolean(opt(index));
        return value == null ? fallback : value;
    }

    public double getDouble(int index) throws JSONException {
        Object value = get(index);
        return Coercion.require(Coercion.toNumber(value), value, index, "double").doubleValue();
    }

    public double optDouble(int index) {
        return optDouble(index, Double.NaN);
    }

    public double optDouble(int index, double fallback) {
        Number value = Coercion.toNumber(opt(index));
        return value == null ? fallback : value.doubleValue();
    }

    public int getInt(int index) throws JSONException {
        Object value = get(index);
        return Coercion.require(Coercion.toNumber(value), value, index, "int").intValue();
    }

    public int optInt(int index) {
        return optInt(index, 0);
    }

    public int optInt(int index, int fallback) {
        Number value = Coercion.toNumber(opt(index));
        return value == null ? fallback : value.intValue();
    }

    public long getLong(int index) throws JSONException {
        Object value = get(index);
        return Coercion.require(Coercion.toNumber(value), value, index, "long").longValue();
    }

    public long optLong(int index) {
        return optLong(index, 0);
    }

    public long optLong(int index, long fallback) {
        Number value = Coercion.toNumber(opt(index));
        return value == null ? fallback : value.longValue();
    }

    public String getString(int index) throws JSONException {
        Object value = get(index);
        return Coercion.require(Coercion.toText(value), value, index, "String");
    }

    public String optString(int index) {
        return optString(index, "");
    }

    public String optString(int index, String fallback) {
        String value = Coercion.toText(opt(index));
        return value == null ? fallback : value;
    }

    public JSONArray getJSONArray(int index) throws JSONException {
        return Coercion.require(optJSONArray(index), get(index), index, "JSONArray");
    }

    public JSONArray optJSONArray(int index) {
        return Coercion.to(JSONArray.class, opt(index));
    }

    public JSONObject getJSONObject(int index) throws JSONException {
        return Coercion.require(optJSONObject(index), get(index), index, "JSONObject");
    }

    public JSONObject optJSONObject(int index) {
        return Coercion.to(JSONObject.class, opt(index));
    }

    public boolean isNull(int index) {
        return JSONObject.NULL.equals(opt(index));
    }

    public JSONObject toJSONObject(JSONArray names) throws JSONException {
        int count = Math.min(names.length(), length());
        JSONObject object = new JSONObject();
        for (int index = 0; index < count; index++) object.put(Coercion.toText(names.opt(index)), opt(index));
        return count == 0 ? null : object;
    }

    public String join(String separator) throws JSONException {
        StringJoiner joined = new StringJoiner(separator);
        for (Object element : elements) joined.add(new JSONStringer().document(element));
        return joined.toString();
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

    @Override
    public boolean equals(Object other) {
        return other instanceof JSONArray array && elements.equals(array.elements);
    }

    @Override
    public int hashCode() {
        return elements.hashCode();
    }
}
