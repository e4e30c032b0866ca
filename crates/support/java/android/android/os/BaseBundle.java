package android.os;

import android.util.ArrayMap;
import java.util.Set;

/** A value of another type than the one asked for counts as absent. */
public class BaseBundle {
    final ArrayMap<String, Object> values = new ArrayMap<>();

    BaseBundle() {}

    void put(String key, Object value) {
        values.put(key, value);
    }

    <T> T typed(String key, Class<T> type, T fallback) {
        Object value = values.get(key);
        return type.isInstance(value) ? type.cast(value) : fallback;
    }

    public Object get(String key) {
        return values.get(key);
    }

    public int size() {
        return values.size();
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    public void clear() {
        values.clear();
    }

    public boolean containsKey(String key) {
        return values.containsKey(key);
    }

    public void remove(String key) {
        values.remove(key);
    }

    public Set<String> keySet() {
        return values.keySet();
    }

    public void putBoolean(String key, boolean value) {
        put(key, value);
    }

    public boolean getBoolean(String key) {
        return getBoolean(key, false);
    }

    public boolean getBoolean(String key, boolean fallback) {
        return typed(key, Boolean.class, fallback);
    }

    public void putBooleanArray(String key, boolean[] value) {
        put(key, value);
    }

    public boolean[] getBooleanArray(String key) {
        return typed(key, boolean[].class, null);
    }

    public void putInt(String key, int value) {
        put(key, value);
    }

    public int getInt(String key) {
        return getInt(key, 0);
    }

    public int getInt(String key, int fallback) {
        return typed(key, Integer.class, fallback);
    }

    public void putIntArray(String key, int[] value) {
        put(key, value);
    }

    public int[] getIntArray(String key) {
        return typed(key, int[].class, null);
    }

    public void putLong(String key, long value) {
        put(key, value);
    }

    public long getLong(String key) {
        return getLong(key, 0);
    }

    public long getLong(String key, long fallback) {
        return typed(key, Long.class, fallback);
    }

    public void putLongArray(String key, long[] value) {
        put(key, value);
    }

    public long[] getLongArray(String key) {
        return typed(key, long[].class, null);
    }

    public void putDouble(String key, double value) {
        put(key, value);
    }

    public double getDouble(String key) {
        return getDouble(key, 0);
    }

    public double getDouble(String key, double fallback) {
        return typed(key, Double.class, fallback);
    }

    public void putDoubleArray(String key, double[] value) {
        put(key, value);
    }

    public double[] getDoubleArray(String key) {
        return typed(key, double[].class, null);
    }

    public void putString(String key, String value) {
        put(key, value);
    }

    public String getString(String key) {
        return getString(key, null);
    }

    public String getString(String key, String fallback) {
        return typed(key, String.class, fallback);
    }

    public void putStringArray(String key, String[] value) {
        put(key, value);
    }

    public String[] getStringArray(String key) {
        return typed(key, String[].class, null);
    }
}
