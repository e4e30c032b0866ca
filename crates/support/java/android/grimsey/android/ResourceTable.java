package grimsey.android;

import android.content.res.Configuration;
import android.util.TypedValue;
import grimsey.archives.Zip;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The app's {@code resources.arsc}, with those of its splits. An entry is decoded when it is asked for. */
public final class ResourceTable {
    private static final String ENTRY = "resources.arsc";
    private static final int PACKAGE = 0x200, TYPE = 0x201;
    private static final int SPARSE = 1, SHORT_OFFSETS = 2, COMPLEX = 1, COMPACT = 8;

    private static ResourceTable instance;

    /** {@code items} is null but for an array, a style or plurals, and {@code value} is null for those. */
    public record Entry(String packageName, String type, String name, TypedValue value, Map<Integer, TypedValue> items) {}

    /** The entries of one type in one configuration. */
    private record Section(String location, String packageName, String type, Chunk entries, Chunk keys, Chunk strings) {
        /** Where an entry is, or -1. */
        int find(int index) {
            int count = entries.i32(12), table = entries.headerSize(), flags = entries.u8(9), offset = -1;
            if ((flags & SPARSE) != 0) {
                for (int at = 0; at < count && offset < 0; at++) {
                    if (entries.u16(table + 4 * at) == index) offset = 4 * entries.u16(table + 4 * at + 2);
                }
            } else if (index < count && (flags & SHORT_OFFSETS) != 0) {
                offset = entries.u16(table + 2 * index) == 0xffff ? -1 : 4 * entries.u16(table + 2 * index);
            } else if (index < count) {
                offset = entries.i32(table + 4 * index);
            }
            return offset == -1 ? -1 : entries.i32(16) + offset;
        }

        int end() {
            int count = entries.i32(12);
            boolean isSparse = (entries.u8(9) & SPARSE) != 0 && count > 0;
            return Math.min(0x10000, isSparse ? entries.u16(entries.headerSize() + 4 * count - 4) + 1 : count);
        }

        String name(int at) {
            return keys.string((entries.u16(at + 2) & COMPACT) != 0 ? entries.u16(at) : entries.i32(at + 4));
        }

        Entry read(int at) {
            int flags = entries.u16(at + 2), body = at + entries.u16(at);
            if ((flags & COMPACT) != 0) {
                return new Entry(packageName, type, name(at), Chunk.value(flags >> 8, entries.i32(at + 4), strings), null);
            }
            if ((flags & COMPLEX) == 0) return new Entry(packageName, type, name(at), entries.value(body, strings), null);
            Map<Integer, TypedValue> items = new LinkedHashMap<>();
            for (int item = 0; item < entries.i32(at + 12); item++) {
                // Some tools give all of an array's items one key.
                int key = type.equals("array") ? item : entries.i32(body + 12 * item);
                items.put(key, entries.value(body + 12 * item + 4, strings));
            }
            return new Entry(packageName, type, name(at), null, items);
        }
    }

    /** By the upper half of an id, which is its package and its type. */
    private final Map<Integer, List<Section>> sections = new HashMap<>();
    private final Map<String, Map<String, Integer>> idsByType = new HashMap<>();

    public static synchronized ResourceTable get() {
        if (instance == null) instance = new ResourceTable();
        return instance;
    }

    private ResourceTable() {
        for (Apk apk : Apk.ALL) {
            try {
                byte[] file = Zip.read(apk.archive, ENTRY);
                if (file != null) add(apk.location(ENTRY), Chunk.of(file));
            } catch (IOException | RuntimeException cause) {
                throw new DamagedEntry(apk.location(ENTRY), cause);
            }
        }
    }

    private void add(String location, Chunk table) {
        Chunk strings = null;
        for (Chunk part : table.children()) {
            if (part.type() == Chunk.STRINGS && strings == null) strings = part;
            if (part.type() != PACKAGE) continue;
            String name = part.bytes().slice(12, 256).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString().split("\0", 2)[0];
            Chunk types = part.child(part.i32(268)), keys = part.child(part.i32(276));
            int firstType = 1 + (part.headerSize() >= 288 ? part.i32(284) : 0);
            for (Chunk entries : part.children()) {
                if (entries.type() != TYPE) continue;
                String type = Objects.toString(types.string(entries.u8(8) - firstType), "");
                sections.computeIfAbsent(part.i32(8) << 8 | entries.u8(8), key -> new ArrayList<>())
                        .add(new Section(location, name, type, entries, keys, strings));
            }
        }
        if (strings == null) throw new IllegalArgumentException("it has no strings");
    }

    /** The entry that suits the configuration best, or null. */
    public Entry find(int id, Configuration device) {
        Entry best = null;
        int[] bestRank = null;
        for (Section section : sections.getOrDefault(id >>> 16, List.of())) {
            try {
                int at = section.find(id & 0xffff);
                int[] rank = at == -1 ? null : new Qualifiers(section.entries).rank(device);
                if (rank != null && Arrays.compare(rank, bestRank) > 0) {
                    best = section.read(at);
                    bestRank = rank;
                }
            } catch (RuntimeException cause) {
                throw new DamagedEntry(section.location, cause);
            }
        }
        return best;
    }

    /** Zero if there is no such resource. */
    public synchronized int idOf(String packageName, String type, String name) {
        return idsByType.computeIfAbsent(packageName + ':' + type, key -> ids(packageName, type)).getOrDefault(name, 0);
    }

    private Map<String, Integer> ids(String packageName, String type) {
        Map<String, Integer> ids = new HashMap<>();
        for (Map.Entry<Integer, List<Section>> group : sections.entrySet()) {
            for (Section section : group.getValue()) {
                if (!section.type.equals(type) || !section.packageName.equals(packageName)) continue;
                try {
                    for (int index = 0; index < section.end(); index++) {
                        int at = section.find(index);
                        if (at != -1) ids.putIfAbsent(section.name(at), group.getKey() << 16 | index);
                    }
                } catch (RuntimeException cause) {
                    throw new DamagedEntry(section.location, cause);
                }
            }
        }
        return ids;
    }
}
