package grimsey.android;

import android.util.TypedValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.xmlpull.v1.XmlPullParser;

/** A compiled XML file, read at once into its events. */
final class BinaryXml {
    private static final int START = 0x102, END = 0x103, TEXT = 0x104, RESOURCE_IDS = 0x180;

    /** {@code id} is the attribute's own resource, which is what Android knows it by. */
    record Attribute(String namespace, String name, int id, String raw, TypedValue value) {}

    /** {@code type} is one of {@code XmlPullParser}'s. The name of a text is the text. */
    record Node(int type, int line, String namespace, String name, List<Attribute> attributes, List<Node> children) {
        TypedValue get(int id) {
            return attributes.stream().filter(it -> it.id == id).map(Attribute::value).findFirst().orElse(null);
        }

        /** An attribute that has no namespace. */
        String plain(String wanted) {
            for (Attribute it : attributes) {
                if (it.namespace == null && wanted.equals(it.name)) return it.raw != null ? it.raw : (String) it.value.string;
            }
            return null;
        }

        List<Node> all(String tag) {
            return children.stream().filter(child -> tag.equals(child.name)).toList();
        }
    }

    final List<Node> events = new ArrayList<>();
    private Node root;

    BinaryXml(String location, byte[] file) {
        try {
            read(Chunk.of(file));
            if (root == null) throw new IllegalArgumentException("it has no element");
        } catch (RuntimeException cause) {
            throw new DamagedEntry(location, cause);
        }
    }

    Node root() {
        return root;
    }

    private void read(Chunk file) {
        Chunk strings = null, ids = null;
        Deque<Node> open = new ArrayDeque<>();
        for (Chunk chunk : file.children()) {
            int at = chunk.headerSize();
            switch (chunk.type()) {
                case Chunk.STRINGS -> strings = root == null ? chunk : strings;
                case RESOURCE_IDS -> ids = chunk;
                case START -> {
                    if (strings == null) throw new IllegalArgumentException("it has no strings");
                    Node node = new Node(XmlPullParser.START_TAG, chunk.i32(8), strings.string(chunk.i32(at)),
                            strings.string(chunk.i32(at + 4)), attributes(chunk, strings, ids), new ArrayList<>());
                    if (root == null) root = node;
                    if (!open.isEmpty()) open.peek().children.add(node);
                    open.push(node);
                    events.add(node);
                }
                case END -> {
                    Node start = open.poll();
                    if (start != null) events.add(leaf(XmlPullParser.END_TAG, chunk, start.namespace, start.name));
                }
                case TEXT -> events.add(leaf(XmlPullParser.TEXT, chunk, null, strings.string(chunk.i32(at))));
                default -> {}
            }
        }
    }

    private static Node leaf(int type, Chunk chunk, String namespace, String name) {
        return new Node(type, chunk.i32(8), namespace, name, List.of(), List.of());
    }

    private static List<Attribute> attributes(Chunk element, Chunk strings, Chunk ids) {
        int header = element.headerSize(), size = element.u16(header + 10), count = element.u16(header + 12);
        if (count > 0 && size < 20) throw new IllegalArgumentException("an element's attributes overlap");
        List<Attribute> attributes = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            int at = header + element.u16(header + 8) + index * size, name = element.i32(at + 4);
            boolean hasId = ids != null && name >= 0 && name < (ids.bytes().limit() - ids.headerSize()) / 4;
            attributes.add(new Attribute(strings.string(element.i32(at)), strings.string(name),
                    hasId ? ids.i32(ids.headerSize() + 4 * name) : 0, strings.string(element.i32(at + 8)),
                    element.value(at + 12, strings)));
        }
        return attributes;
    }
}
