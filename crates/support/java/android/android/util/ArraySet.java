package android.util;

import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;

/** A set in the order of its hash codes. */
public final class ArraySet<E> extends AbstractSet<E> {
    private final ArrayMap<E, Boolean> map = new ArrayMap<>();

    public ArraySet() {}

    public ArraySet(int capacity) {}

    public ArraySet(Collection<? extends E> elements) {
        if (elements != null) addAll(elements);
    }

    public int indexOf(Object element) {
        return map.indexOfKey(element);
    }

    public E valueAt(int index) {
        return map.keyAt(index);
    }

    public E removeAt(int index) {
        E element = valueAt(index);
        map.removeAt(index);
        return element;
    }

    @Override
    public boolean add(E element) {
        return map.put(element, true) == null;
    }

    @Override
    public boolean remove(Object element) {
        return map.remove(element) != null;
    }

    @Override
    public boolean contains(Object element) {
        return map.containsKey(element);
    }

    @Override
    public Iterator<E> iterator() {
        return map.keySet().iterator();
    }

    @Override
    public int size() {
        return map.size();
    }
}
