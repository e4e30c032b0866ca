package android.util;

/** Unlike a {@code SparseArray}, it closes a gap at once. */
public class SparseIntArray implements Cloneable {
    private SparseArray<Integer> entries = new SparseArray<>();

    public SparseIntArray() {}

    public SparseIntArray(int capacity) {}

    @Override
    public SparseIntArray clone() {
        SparseIntArray copy = new SparseIntArray();
        copy.entries = entries.clone();
        return copy;
    }

    public int size() {
        return entries.size();
    }

    public int get(int key) {
        return get(key, 0);
    }

    public int get(int key, int fallback) {
        return entries.get(key, fallback);
    }

    public void put(int key, int value) {
        entries.put(key, value);
    }

    public void append(int key, int value) {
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

    public int valueAt(int index) {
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
