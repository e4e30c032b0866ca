package grimsey.android;

import android.content.SharedPreferences;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/** Preferences that start empty and last as long as the VM. Listeners are told on the thread that commits. */
final class Preferences implements SharedPreferences {
    private final Map<String, Object> values = new HashMap<>();
    private final Set<OnSharedPreferenceChangeListener> listeners = Collections.newSetFromMap(new WeakHashMap<>());

    private synchronized Object get(String key, Object fallback) {
        return values.getOrDefault(key, fallback);
    }

    @Override
    public synchronized Map<String, ?> getAll() {
        return new HashMap<>(values);
    }

    @Override
    public String getString(String key, String fallback) {
        return (String) get(key, fallback);
    }

    @SuppressWarnings("unchecked")
    @Override
    public Set<String> getStringSet(String key, Set<String> fallback) {
        return (Set<String>) get(key, fallback);
    }

    @Override
    public int getInt(String key, int fallback) {
        return (Integer) get(key, fallback);
    }

    @Override
    public long getLong(String key, long fallback) {
        return (Long) get(key, fallback);
    }

    @Override
    public float getFloat(String key, float fallback) {
        return (Float) get(key, fallback);
    }

    @Override
    public boolean getBoolean(String key, boolean fallback) {
        return (Boolean) get(key, fallback);
    }

    @Override
    public synchronized boolean contains(String key) {
        return values.containsKey(key);
    }

    @Override
    public Editor edit() {
        return new Changes();
    }

    @Override
    public synchronized void registerOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        listeners.add(listener);
    }

    @Override
    public synchronized void unregisterOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        listeners.remove(listener);
    }

    /** Clearing comes first, whenever it was asked for. A null value removes its key. */
    private final class Changes implements Editor {
        private final Map<String, Object> changes = new HashMap<>();
        private boolean clears;

        private synchronized Editor put(String key, Object value) {
            changes.put(key, value);
            return this;
        }

        @Override
        public Editor putString(String key, String value) {
            return put(key, value);
        }

        @Override
        public Editor putStringSet(String key, Set<String> set) {
            return put(key, set == null ? null : new HashSet<>(set));
        }

        @Override
        public Editor putInt(String key, int value) {
            return put(key, value);
        }

        @Override
        public Editor putLong(String key, long value) {
            return put(key, value);
        }

        @Override
        public Editor putFloat(String key, float value) {
            return put(key, value);
        }

        @Override
        public Editor putBoolean(String key, boolean value) {
            return put(key, value);
        }

        @Override
        public Editor remove(String key) {
            return put(key, null);
        }

        @Override
        public synchronized Editor clear() {
            clears = true;
            return this;
        }

        @Override
        public void apply() {
            commit();
        }

        @Override
        public synchronized boolean commit() {
            List<String> changed = new ArrayList<>();
            List<OnSharedPreferenceChangeListener> told;
            synchronized (Preferences.this) {
                if (clears) {
                    values.clear();
                    changed.add(null);
                }
                for (Map.Entry<String, Object> change : changes.entrySet()) {
                    Object value = change.getValue(), old = value == null ? values.remove(change.getKey()) : values.put(change.getKey(), value);
                    if (!Objects.equals(old, value)) changed.add(change.getKey());
                }
                told = new ArrayList<>(listeners);
            }
            changes.clear();
            clears = false;
            for (String key : changed) {
                for (OnSharedPreferenceChangeListener listener : told) listener.onSharedPreferenceChanged(Preferences.this, key);
            }
            return true;
        }
    }
}
