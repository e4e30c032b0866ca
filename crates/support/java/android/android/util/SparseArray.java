package android.util;

import java.util.Arrays;
import java.util.StringJoiner;

/** Keys in ascending order, with their values beside them. */
public class SparseArray<E> implements Cloneable {
    private int[] keys;
    private Object[] values;
    private int size;

    public SparseArray() {
        this(10);
    }

    public SparseArray(int capacity) {
        keys = new int[capacity];
        values = new Object[capacity];
    }

    @Override
    @SuppressWarnings("unchecked")
    public SparseArray<E> clone() {
        try {
            SparseArray<E> copy = (SparseArray<E>) super.clone();
            copy.keys = keys.clone();
            copy.values = values.clone();
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public int size() {
        return size;
    }

    public boolean contains(int key) {
        return indexOfKey(key) >= 0;
    }

    public E get(int key) {
        return get(key, null);
    }

    public E get(int key, E fallback) {
        int index = indexOfKey(key);
        return index < 0 ? fallback : valueAt(index);
    }

    public void put(int key, E value) {
        int index = indexOfKey(key);
        if (index < 0) {
            index = ~index;
            if (size == keys.length) {
                keys = Arrays.copyOf(keys, 2 * size + 4);
                values = Arrays.copyOf(values, keys.length);
            }
            move(index, index + 1);
            keys[index] = key;
        }
        values[index] = value;
    }

    public void set(int key, E value) {
        put(key, value);
    }

    public void append(int key, E value) {
        put(key, value);
    }

    public void delete(int key) {
        int index = indexOfKey(key);
        if (index >= 0) removeAt(index);
    }

    public void remove(int key) {
        delete(key);
    }

    public void removeAt(int index) {
        move(checked(index) + 1, index);
        values[size] = null;
    }

    public void removeAtRange(int index, int count) {
        for (int left = Math.min(count, size - index); left > 0; left--) removeAt(index + left - 1);
    }

    public void clear() {
        Arrays.fill(values, 0, size, null);
        size = 0;
    }

    public int keyAt(int index) {
        return keys[checked(index)];
    }

    @SuppressWarnings("unchecked")
    public E valueAt(int index) {
        return (E) values[checked(index)];
    }

    public void setValueAt(int index, E value) {
        values[checked(index)] = value;
    }

    public int indexOfKey(int key) {
        return Arrays.binarySearch(keys, 0, size, key);
    }

    /** Compares by identity, as documented. */
    public int indexOfValue(E value) {
        for (int index = 0; index < size; index++) {
            if (values[index] == value) return index;
        }
        return -1;
    }

    public boolean contentEquals(SparseArray<?> other) {
        return other != null && Arrays.equals(keys, 0, size, other.keys, 0, other.size)
                && Arrays.equals(values, 0, size, other.values, 0, other.size);
    }

    public int contentHashCode() {
        int hash = 0;
        for (int index = 0; index < size; index++) {
            hash = 31 * (31 * hash + keys[index]) + java.util.Objects.hashCode(values[index]);
        }
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int index = 0; index < size; index++) {
            text.add(keys[index] + "=" + (values[index] == this ? "(this Map)" : values[index]));
        }
        return text.toString();
    }

    /** Moves the entries from one index on to another. */
    private void move(int from, int to) {
        System.arraycopy(keys, from, keys, to, size - from);
        System.arraycopy(values, from, values, to, size - from);
        size += to - from;
    }

    private int checked(int index) {
        if (index < 0 || index >= size) throw new ArrayIndexOutOfBoundsException(index);
        return index;
    }
}
