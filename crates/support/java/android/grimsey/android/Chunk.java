package grimsey.android;

import android.util.TypedValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** A part of a binary XML file or of a resource table. Reading outside it throws a {@code RuntimeException}. */
record Chunk(int type, int headerSize, ByteBuffer bytes) {
    static final int STRINGS = 0x1;

    static Chunk of(byte[] file) {
        return at(ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN), 0);
    }

    private static Chunk at(ByteBuffer outer, int offset) {
        int headerSize = outer.getChar(offset + 2), size = outer.getInt(offset + 4);
        if (headerSize < 8 || size < headerSize || size > outer.limit() - offset) {
            throw new IllegalArgumentException("a chunk has impossible sizes");
        }
        return new Chunk(outer.getChar(offset), headerSize, outer.slice(offset, size).order(ByteOrder.LITTLE_ENDIAN));
    }

    List<Chunk> children() {
        List<Chunk> children = new ArrayList<>();
        for (int offset = headerSize; offset <= bytes.limit() - 8; ) {
            Chunk child = at(bytes, offset);
            children.add(child);
            offset += child.bytes.limit();
        }
        return children;
    }

    Chunk child(int offset) {
        return at(bytes, offset);
    }

    int u8(int offset) {
        return bytes.get(offset) & 0xff;
    }

    int u16(int offset) {
        return bytes.getChar(offset);
    }

    int i32(int offset) {
        return bytes.getInt(offset);
    }

    /** A string of this pool, or null if it has no such index. */
    String string(int index) {
        if (index < 0 || index >= i32(8)) return null;
        int at = i32(20) + i32(headerSize + 4 * index);
        boolean isUtf8 = (i32(16) & 0x100) != 0;
        // In UTF-8 the length in characters comes before the one in bytes. A high bit makes either longer.
        if (isUtf8) at += u8(at) < 0x80 ? 1 : 2;
        int unit = isUtf8 ? 1 : 2, high = isUtf8 ? 0x80 : 0x8000, length = isUtf8 ? u8(at) : u16(at);
        at += unit;
        if (length >= high) {
            length = (length - high) << 8 * unit | (isUtf8 ? u8(at) : u16(at));
            at += unit;
        }
        ByteBuffer text = bytes.slice(at, length * unit).order(ByteOrder.LITTLE_ENDIAN);
        return isUtf8 ? decode(text) : text.asCharBuffer().toString();
    }

    /** The build tools write a supplementary character as one sequence or as two, which no charset of the JDK takes. */
    private static String decode(ByteBuffer text) {
        StringBuilder decoded = new StringBuilder();
        while (text.hasRemaining()) {
            int first = text.get() & 0xff, more = first < 0xc0 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
            int point = more == 0 ? first : first & 0x3f >> more;
            for (; more > 0; more--) point = point << 6 | text.get() & 0x3f;
            decoded.appendCodePoint(point);
        }
        return decoded.toString();
    }

    /** The typed value at an offset, whose text is in {@code strings}. */
    TypedValue value(int offset, Chunk strings) {
        return value(u8(offset + 3), i32(offset + 4), strings);
    }

    static TypedValue value(int type, int data, Chunk strings) {
        TypedValue value = new TypedValue();
        value.type = type;
        value.data = data;
        if (type == TypedValue.TYPE_STRING) value.string = strings.string(data);
        return value;
    }
}
