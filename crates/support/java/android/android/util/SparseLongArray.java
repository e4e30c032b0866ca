package android.util;

/** Unlike a {@code SparseArray}, it closes a gap at once. */
public class SparseLongArray implements Cloneable {
    private SparseArray<Long> entries = new SparseArray<>();

    public SparseLongArray() {}

    public SparseLongArray(int capacity) {}

    @Override
    public SparseLongArray clone() {
        SparseLongArray copy = new SparseLongArray();
        copy.entries = entries.clone();
        return copy;
    }

    public int size() {
        return entries.size();
    }

    public long get(int key) {
        return get(key, 0);
    }

    public long get(int key, long fallback) {
        return entries.get(key, fallback);
    }

    public void put(int key, long value) {
        entries.put(key, value);
    }

    public void append(int key, long value) {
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

    public long valueAt(int index) {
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
