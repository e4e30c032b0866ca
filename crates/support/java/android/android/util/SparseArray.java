package android.util;

import java.util.Arrays;
import java.util.StringJoiner;

/** Keys in ascending order, with their values beside them. Removing only marks an entry, so indexes hold until read. */
public class SparseArray<E> implements Cloneable {
    private static final Object REMOVED = new Object();

    private boolean hasRemoved;
    private int[] keys;
    private Object[] values;
    private int size;

    public SparseArray() {
        this(10);
    }

    public SparseArray(int capacity) {
        // Android rounds a capacity up, and compacts only when it is full.
        keys = new int[capacity == 0 ? 0 : capacity | 1];
        values = new Object[keys.length];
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
        compact();
        return size;
    }

    public boolean contains(int key) {
        return indexOfKey(key) >= 0;
    }

    public E get(int key) {
        return get(key, null);
    }

    @SuppressWarnings("unchecked")
    public E get(int key, E fallback) {
        int index = search(key);
        return index < 0 || values[index] == REMOVED ? fallback : (E) values[index];
    }

    public void put(int key, E value) {
        int index = search(key);
        if (index < 0 && ~index < size && values[~index] == REMOVED) {
            index = ~index;
            keys[index] = key;
        } else if (index < 0) {
            if (size == keys.length) compact();
            index = ~search(key);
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
        int index = search(key);
        if (index >= 0) removeAt(index);
    }

    public void remove(int key) {
        delete(key);
    }

    public void removeAt(int index) {
        values[checked(index)] = REMOVED;
        hasRemoved = true;
    }

    public void removeAtRange(int index, int count) {
        for (int left = Math.min(count, size - index); left > 0; left--) removeAt(index + left - 1);
    }

    public void clear() {
        Arrays.fill(values, 0, size, null);
        size = 0;
    }

    public int keyAt(int index) {
        compact();
        return keys[checked(index)];
    }

    @SuppressWarnings("unchecked")
    public E valueAt(int index) {
        compact();
        return (E) values[checked(index)];
    }

    public void setValueAt(int index, E value) {
        compact();
        values[checked(index)] = value;
    }

    public int indexOfKey(int key) {
        compact();
        return search(key);
    }

    private int search(int key) {
        return Arrays.binarySearch(keys, 0, size, key);
    }

    private void compact() {
        if (!hasRemoved) return;
        int kept = 0;
        for (int index = 0; index < size; index++) {
            if (values[index] == REMOVED) continue;
            keys[kept] = keys[index];
            values[kept++] = values[index];
        }
        Arrays.fill(values, kept, size, null);
        size = kept;
        hasRemoved = false;
    }

    /** Compares by identity, as documented. */
    public int indexOfValue(E value) {
        for (int index = 0; index < size(); index++) {
            if (values[index] == value) return index;
        }
        return -1;
    }

    public boolean contentEquals(SparseArray<?> other) {
        return other != null && size() == other.size() && Arrays.equals(keys, 0, size, other.keys, 0, other.size)
                && Arrays.equals(values, 0, size, other.values, 0, other.size);
    }

    public int contentHashCode() {
        int hash = 0;
        for (int index = 0; index < size(); index++) {
            hash = 31 * (31 * hash + keys[index]) + java.util.Objects.hashCode(values[index]);
        }
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int index = 0; index < size(); index++) {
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
