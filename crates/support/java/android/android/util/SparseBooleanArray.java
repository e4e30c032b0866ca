package android.util;

/** Unlike a {@code SparseArray}, it closes a gap at once. */
public class SparseBooleanArray implements Cloneable {
    private SparseArray<Boolean> entries = new SparseArray<>();

    public SparseBooleanArray() {}

    public SparseBooleanArray(int capacity) {}

    @Override
    public SparseBooleanArray clone() {
        SparseBooleanArray copy = new SparseBooleanArray();
        copy.entries = entries.clone();
        return copy;
    }

    public int size() {
        return entries.size();
    }

    public boolean get(int key) {
        return get(key, false);
    }

    public boolean get(int key, boolean fallback) {
        return entries.get(key, fallback);
    }

    public void put(int key, boolean value) {
        entries.put(key, value);
    }

    public void append(int key, boolean value) {
        put(key, value);
    }

    public void delete(int key) {
        entries.delete(key);
    }

    public void removeAt(int index) {
        delete(keyAt(index));
    }

    public void clear() {
        entries.clear();
    }

    public int keyAt(int index) {
        return entries.keyAt(index);
    }

    public boolean valueAt(int index) {
        return entries.valueAt(index);
    }

    public int indexOfKey(int key) {
        return entries.indexOfKey(key);
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
