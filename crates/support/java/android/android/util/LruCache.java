package android.util;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The hooks create and entryRemoved are called without the lock, as documented. */
public class LruCache<K, V> {
    private final LinkedHashMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
    private int size, limit, hits, misses, creations, puts, evictions;

    public LruCache(int maxSize) {
        limit = positive(maxSize);
    }

    public void resize(int maxSize) {
        synchronized (this) {
            limit = positive(maxSize);
        }
        trimToSize(maxSize);
    }

    public final V get(K key) {
        Objects.requireNonNull(key, "key == null");
        synchronized (this) {
            V cached = entries.get(key);
            if (cached != null) {
                hits++;
                return cached;
            }
            misses++;
        }
        V created = create(key);
        if (created == null) return null;
        V rival;
        synchronized (this) {
            creations++;
            rival = entries.putIfAbsent(key, created);
            if (rival == null) size += weigh(key, created);
        }
        if (rival != null) {
            entryRemoved(false, key, created, rival);
            return rival;
        }
        trimToSize(maxSize());
        return created;
    }

    public final V put(K key, V value) {
        if (key == null || value == null) throw new NullPointerException("key == null || value == null");
        V replaced;
        synchronized (this) {
            puts++;
            size += weigh(key, value);
            replaced = entries.put(key, value);
            size -= weigh(key, replaced);
        }
        if (replaced != null) entryRemoved(false, key, replaced, value);
        trimToSize(maxSize());
        return replaced;
    }

    public final V remove(K key) {
        Objects.requireNonNull(key, "key == null");
        V removed;
        synchronized (this) {
            removed = entries.remove(key);
            size -= weigh(key, removed);
        }
        if (removed != null) entryRemoved(false, key, removed, null);
        return removed;
    }

    public void trimToSize(int maxSize) {
        for (Map.Entry<K, V> evicted; (evicted = evictIfOver(maxSize)) != null; ) {
            entryRemoved(true, evicted.getKey(), evicted.getValue(), null);
        }
    }

    private synchronized Map.Entry<K, V> evictIfOver(int maxSize) {
        if (size < 0 || entries.isEmpty() && size != 0) {
            throw new IllegalStateException(getClass().getName() + ".sizeOf() has changed for a cached entry");
        }
        if (size <= maxSize || entries.isEmpty()) return null;
        K eldest = entries.keySet().iterator().next();
        V value = entries.remove(eldest);
        size -= weigh(eldest, value);
        evictions++;
        return Map.entry(eldest, value);
    }

    /** Entries of size 0 go too. */
    public final void evictAll() {
        trimToSize(-1);
    }

    protected void entryRemoved(boolean evicted, K key, V oldValue, V newValue) {}

    protected V create(K key) {
        return null;
    }

    protected int sizeOf(K key, V value) {
        return 1;
    }

    public final synchronized int size() {
        return size;
    }

    public final synchronized int maxSize() {
        return limit;
    }

    public final synchronized int hitCount() {
        return hits;
    }

    public final synchronized int missCount() {
        return misses;
    }

    public final synchronized int createCount() {
        return creations;
    }

    public final synchronized int putCount() {
        return puts;
    }

    public final synchronized int evictionCount() {
        return evictions;
    }

    /** From the least to the most recently used. */
    public final synchronized Map<K, V> snapshot() {
        return new LinkedHashMap<>(entries);
    }

    @Override
    public final synchronized String toString() {
        long rate = 100L * hits / Math.max(1, hits + misses);
        return "LruCache[maxSize=" + limit + ",hits=" + hits + ",misses=" + misses + ",hitRate=" + rate + "%]";
    }

    private int weigh(K key, V value) {
        int weight = value == null ? 0 : sizeOf(key, value);
        if (weight < 0) throw new IllegalStateException("Negative size: " + key + "=" + value);
        return weight;
    }

    private static int positive(int maxSize) {
        if (maxSize <= 0) throw new IllegalArgumentException("maxSize <= 0");
        return maxSize;
    }
}
