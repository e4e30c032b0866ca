package android.util;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A map in the order of its keys' hash codes, which is also the order of a {@code Bundle}. */
public final class ArrayMap<K, V> extends AbstractMap<K, V> {
    private final List<Entry<K, V>> entries = new ArrayList<>();

    public ArrayMap() {}

    public ArrayMap(int capacity) {}

    public ArrayMap(ArrayMap<K, V> other) {
        if (other != null) putAll(other);
    }

    /** For an absent key, the complement of its place, which is after the keys of the same hash code. */
    public int indexOfKey(Object key) {
        int hash = Objects.hashCode(key), low = 0;
        for (int high = size(); low < high; ) {
            int middle = low + high >>> 1;
            if (Objects.hashCode(keyAt(middle)) < hash) low = middle + 1;
            else high = middle;
        }
        for (; low < size() && Objects.hashCode(keyAt(low)) == hash; low++) {
            if (Objects.equals(key, keyAt(low))) return low;
        }
        return ~low;
    }

    public K keyAt(int index) {
        return entries.get(index).getKey();
    }

    public V valueAt(int index) {
        return entries.get(index).getValue();
    }

    public V setValueAt(int index, V value) {
        return entries.get(index).setValue(value);
    }

    public V removeAt(int index) {
        return entries.remove(index).getValue();
    }

    public void ensureCapacity(int capacity) {}

    public void putAll(ArrayMap<? extends K, ? extends V> other) {
        super.putAll(other);
    }

    @Override
    public int size() {
        return entries.size();
    }

    @Override
    public boolean containsKey(Object key) {
        return indexOfKey(key) >= 0;
    }

    @Override
    public V get(Object key) {
        int index = indexOfKey(key);
        return index < 0 ? null : valueAt(index);
    }

    @Override
    public V remove(Object key) {
        int index = indexOfKey(key);
        return index < 0 ? null : removeAt(index);
    }

    @Override
    public V put(K key, V value) {
        int index = indexOfKey(key);
        if (index >= 0) return setValueAt(index, value);
        entries.add(~index, new SimpleEntry<>(key, value));
        return null;
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<K, V>> iterator() {
                return entries.iterator();
            }

            @Override
            public int size() {
                return entries.size();
            }
        };
    }
}
