package android.os;

import android.util.SparseArray;
import grimsey.android.Creators;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Values in a buffer, laid out as on Android 13. It cannot hold binders or file descriptors. Past its end it reads zeros. */
@SuppressWarnings({"unchecked", "rawtypes"})
public final class Parcel {
    public static final Parcelable.Creator<String> STRING_CREATOR = new Creators<>(String[]::new, Parcel::readString);

    private ByteBuffer buffer = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    private int size, position;

    private Parcel() {}

    public static Parcel obtain() {
        return new Parcel();
    }

    public void recycle() {
        size = position = 0;
    }

    public int dataSize() {
        return size;
    }

    public int dataPosition() {
        return position;
    }

    public int dataAvail() {
        return Math.max(0, size - position);
    }

    public int dataCapacity() {
        return buffer.capacity();
    }

    public void setDataPosition(int position) {
        this.position = position;
    }

    public void setDataSize(int size) {
        grow(size);
        this.size = size;
        position = Math.min(position, size);
    }

    public boolean hasFileDescriptors() {
        return false;
    }

    public byte[] marshall() {
        return Arrays.copyOf(buffer.array(), size);
    }

    public void unmarshall(byte[] bytes, int offset, int length) {
        setDataSize(length);
        buffer.put(0, bytes, offset, length);
        position = length;
    }

    public void appendFrom(Parcel other, int offset, int length) {
        int at = reserve(length);
        buffer.put(at, other.buffer.array(), offset, length);
    }

    private void grow(int capacity) {
        if (capacity <= buffer.capacity()) return;
        buffer = ByteBuffer.wrap(Arrays.copyOf(buffer.array(), Math.max(capacity, 2 * size))).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Makes room for whole words, and gives their place. It may replace the buffer. */
    private int reserve(int length) {
        int at = position;
        position += length + 3 & ~3;
        grow(position);
        Arrays.fill(buffer.array(), at, position, (byte) 0);
        size = Math.max(size, position);
        return at;
    }

    /** Steps over whole words, and gives their place, or -1 if they are not all there. */
    private int take(long length) {
        if (length < 0 || length > dataAvail()) return -1;
        int at = position;
        position += (int) length + 3 & ~3;
        return at;
    }

    /** Writes the number of bytes since {@code start} into an earlier word. */
    void patchLength(int at, int start) {
        buffer.putInt(at, position - start);
    }

    /** A number of items, which the rest must have room for; or -1 for null. */
    int readCount() {
        int count = readInt();
        if (count > dataAvail()) throw new BadParcelableException("the parcel is too short for " + count + " items");
        return Math.max(count, -1);
    }

    public void writeInt(int value) {
        int at = reserve(4);
        buffer.putInt(at, value);
    }

    public int readInt() {
        int at = take(4);
        return at < 0 ? 0 : buffer.getInt(at);
    }

    public void writeLong(long value) {
        int at = reserve(8);
        buffer.putLong(at, value);
    }

    public long readLong() {
        int at = take(8);
        return at < 0 ? 0 : buffer.getLong(at);
    }

    public void writeFloat(float value) {
        writeInt(Float.floatToRawIntBits(value));
    }

    public float readFloat() {
        return Float.intBitsToFloat(readInt());
    }

    public void writeDouble(double value) {
        writeLong(Double.doubleToRawLongBits(value));
    }

    public double readDouble() {
        return Double.longBitsToDouble(readLong());
    }

    public void writeByte(byte value) {
        writeInt(value);
    }

    public byte readByte() {
        return (byte) readInt();
    }

    public void writeBoolean(boolean value) {
        writeInt(value ? 1 : 0);
    }

    public boolean readBoolean() {
        return readInt() != 0;
    }

    public void writeString(String text) {
        writeInt(text == null ? -1 : text.length());
        if (text == null) return;
        int at = reserve(2 * text.length() + 2);
        for (int index = 0; index < text.length(); index++) buffer.putChar(at + 2 * index, text.charAt(index));
    }

    public String readString() {
        int length = readInt(), at = length < 0 ? -1 : take(2L * length + 2);
        return at < 0 ? null : buffer.slice(at, 2 * length).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
    }

    public void writeByteArray(byte[] bytes) {
        writeByteArray(bytes, 0, bytes == null ? 0 : bytes.length);
    }

    public void writeByteArray(byte[] bytes, int offset, int length) {
        writeInt(bytes == null ? -1 : length);
        if (bytes == null) return;
        int at = reserve(length);
        buffer.put(at, bytes, offset, length);
    }

    public byte[] createByteArray() {
        int length = readInt(), at = take(length);
        return at < 0 ? null : Arrays.copyOfRange(buffer.array(), at, at + length);
    }

    public void readByteArray(byte[] into) {
        fill(into, createByteArray());
    }

    void writeArrayOf(Object array, Consumer<Object> writer) {
        int length = array == null ? -1 : Array.getLength(array);
        writeInt(length);
        for (int index = 0; index < length; index++) writer.accept(Array.get(array, index));
    }

    <A> A readArrayOf(IntFunction<A> arrays, Supplier<?> reader) {
        int length = readCount();
        A array = length < 0 ? null : arrays.apply(length);
        for (int index = 0; index < length; index++) Array.set(array, index, reader.get());
        return array;
    }

    private static void fill(Object into, Object read) {
        if (read == null || Array.getLength(read) != Array.getLength(into)) throw new RuntimeException("bad array lengths");
        System.arraycopy(read, 0, into, 0, Array.getLength(into));
    }

    private static Object[] toArray(List<?> list) {
        return list == null ? null : list.toArray();
    }

    private static <T> ArrayList<T> toList(T[] array) {
        return array == null ? null : new ArrayList<>(Arrays.asList(array));
    }

    private static <T> void replace(List<T> into, List<T> read) {
        into.clear();
        if (read != null) into.addAll(read);
    }

    public void writeIntArray(int[] values) {
        writeArrayOf(values, value -> writeInt((Integer) value));
    }

    public int[] createIntArray() {
        return readArrayOf(int[]::new, () -> readInt());
    }

    public void readIntArray(int[] into) {
        fill(into, createIntArray());
    }

    public void writeLongArray(long[] values) {
        writeArrayOf(values, value -> writeLong((Long) value));
    }

    public long[] createLongArray() {
        return readArrayOf(long[]::new, () -> readLong());
    }

    public void readLongArray(long[] into) {
        fill(into, createLongArray());
    }

    public void writeFloatArray(float[] values) {
        writeArrayOf(values, value -> writeFloat((Float) value));
    }

    public float[] createFloatArray() {
        return readArrayOf(float[]::new, () -> readFloat());
    }

    public void readFloatArray(float[] into) {
        fill(into, createFloatArray());
    }

    public void writeDoubleArray(double[] values) {
        writeArrayOf(values, value -> writeDouble((Double) value));
    }

    public double[] createDoubleArray() {
        return readArrayOf(double[]::new, () -> readDouble());
    }

    public void readDoubleArray(double[] into) {
        fill(into, createDoubleArray());
    }

    public void writeBooleanArray(boolean[] values) {
        writeArrayOf(values, value -> writeBoolean((Boolean) value));
    }

    public boolean[] createBooleanArray() {
        return readArrayOf(boolean[]::new, () -> readBoolean());
    }

    public void readBooleanArray(boolean[] into) {
        fill(into, createBooleanArray());
    }

    public void writeCharArray(char[] values) {
        writeArrayOf(values, value -> writeInt((Character) value));
    }

    public char[] createCharArray() {
        return readArrayOf(char[]::new, () -> (char) readInt());
    }

    public void readCharArray(char[] into) {
        fill(into, createCharArray());
    }

    public void writeStringArray(String[] values) {
        writeArrayOf(values, value -> writeString((String) value));
    }

    public String[] createStringArray() {
        return readArrayOf(String[]::new, () -> readString());
    }

    public void readStringArray(String[] into) {
        fill(into, createStringArray());
    }

    public void writeStringList(List<String> list) {
        writeArrayOf(toArray(list), value -> writeString((String) value));
    }

    public ArrayList<String> createStringArrayList() {
        return toList(createStringArray());
    }

    public void readStringList(List<String> into) {
        replace(into, createStringArrayList());
    }

    public <T extends Parcelable> void writeTypedObject(T value, int flags) {
        writeBoolean(value != null);
        if (value != null) value.writeToParcel(this, flags);
    }

    public <T> T readTypedObject(Parcelable.Creator<T> creator) {
        return readBoolean() ? creator.createFromParcel(this) : null;
    }

    public <T extends Parcelable> void writeTypedArray(T[] values, int flags) {
        writeArrayOf(values, value -> writeTypedObject((Parcelable) value, flags));
    }

    public <T> T[] createTypedArray(Parcelable.Creator<T> creator) {
        return readArrayOf(creator::newArray, () -> readTypedObject(creator));
    }

    public <T> void readTypedArray(T[] into, Parcelable.Creator<T> creator) {
        fill(into, createTypedArray(creator));
    }

    public <T extends Parcelable> void writeTypedList(List<T> list) {
        writeArrayOf(toArray(list), value -> writeTypedObject((Parcelable) value, 0));
    }

    public <T> ArrayList<T> createTypedArrayList(Parcelable.Creator<T> creator) {
        return toList((T[]) readArrayOf(Object[]::new, () -> readTypedObject(creator)));
    }

    public <T> void readTypedList(List<T> into, Parcelable.Creator<T> creator) {
        replace(into, createTypedArrayList(creator));
    }

    public void writeParcelable(Parcelable value, int flags) {
        writeString(value == null ? null : value.getClass().getName());
        if (value != null) value.writeToParcel(this, flags);
    }

    /** It finds the class and its {@code CREATOR} by name, so it fails where R8 has renamed that field. */
    public <T extends Parcelable> T readParcelable(ClassLoader loader) {
        String name = readString();
        if (name == null) return null;
        Parcelable.Creator<T> creator;
        try {
            java.lang.reflect.Field field = Class.forName(name, false, orDefault(loader)).getField("CREATOR");
            field.setAccessible(true);
            creator = (Parcelable.Creator<T>) field.get(null);
        } catch (ClassNotFoundException absent) {
            throw new BadParcelableException("ClassNotFoundException when unmarshalling: " + name);
        } catch (ReflectiveOperationException absent) {
            throw new BadParcelableException("Parcelable protocol requires a Parcelable.Creator object called CREATOR on class " + name);
        }
        return creator instanceof Parcelable.ClassLoaderCreator<T> own ? own.createFromParcel(this, loader) : creator.createFromParcel(this);
    }

    private static ClassLoader orDefault(ClassLoader loader) {
        return loader != null ? loader : Parcel.class.getClassLoader();
    }

    public <T> T readParcelable(ClassLoader loader, Class<T> type) {
        return type.cast(readParcelable(loader));
    }

    public <T extends Parcelable> void writeParcelableArray(T[] values, int flags) {
        writeArrayOf(values, value -> writeParcelable((Parcelable) value, flags));
    }

    public Parcelable[] readParcelableArray(ClassLoader loader) {
        return readArrayOf(Parcelable[]::new, () -> readParcelable(loader));
    }

    public void writeBundle(Bundle bundle) {
        if (bundle == null) writeInt(-1);
        else bundle.writeToParcel(this, 0);
    }

    public Bundle readBundle() {
        return readBundle(null);
    }

    public Bundle readBundle(ClassLoader loader) {
        int length = readInt();
        if (length < 0) return null;
        Bundle bundle = new Bundle(orDefault(loader));
        bundle.read(this, length);
        return bundle;
    }

    public void writeSerializable(Serializable value) {
        writeString(value == null ? null : value.getClass().getName());
        if (value == null) return;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (IOException cause) {
            throw new BadParcelableException(cause);
        }
        writeByteArray(bytes.toByteArray());
    }

    public Serializable readSerializable() {
        if (readString() == null) return null;
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(createByteArray()))) {
            return (Serializable) in.readObject();
        } catch (IOException | ClassNotFoundException cause) {
            throw new BadParcelableException(cause);
        }
    }

    public void writeValue(Object value) {
        ParcelValues.write(this, value);
    }

    public Object readValue(ClassLoader loader) {
        return ParcelValues.read(this, loader);
    }

    public void writeArray(Object[] values) {
        writeArrayOf(values, this::writeValue);
    }

    public Object[] readArray(ClassLoader loader) {
        return readArrayOf(Object[]::new, () -> readValue(loader));
    }

    public void writeList(List list) {
        writeArray(toArray(list));
    }

    public ArrayList readArrayList(ClassLoader loader) {
        return toList(readArray(loader));
    }

    public void readList(List into, ClassLoader loader) {
        List read = readArrayList(loader);
        if (read != null) into.addAll(read);
    }

    public void writeMap(Map map) {
        writeInt(map == null ? -1 : map.size());
        if (map == null) return;
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
            writeValue(entry.getKey());
            writeValue(entry.getValue());
        }
    }

    public HashMap readHashMap(ClassLoader loader) {
        int count = readCount();
        HashMap map = count < 0 ? null : new HashMap();
        for (; count > 0; count--) map.put(readValue(loader), readValue(loader));
        return map;
    }

    public void readMap(Map into, ClassLoader loader) {
        Map read = readHashMap(loader);
        if (read != null) into.putAll(read);
    }

    public <T> void writeSparseArray(SparseArray<T> array) {
        writeInt(array == null ? -1 : array.size());
        for (int index = 0; array != null && index < array.size(); index++) {
            writeInt(array.keyAt(index));
            writeValue(array.valueAt(index));
        }
    }

    public <T> SparseArray<T> readSparseArray(ClassLoader loader) {
        int count = readCount();
        SparseArray<T> array = count < 0 ? null : new SparseArray<>();
        for (; count > 0; count--) array.put(readInt(), (T) readValue(loader));
        return array;
    }
}
