package android.os;

import android.util.SparseArray;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The types that {@code Parcel.writeValue} takes, each with Android's tag, in the order in which they are tried. */
final class ParcelValues {
    private static final int NULL = -1;
    /** Values of these tags have their length before them. */
    private static final Set<Integer> SIZED = Set.of(2, 4, 11, 12, 16, 17, 21);

    private interface Reading<T> {
        T read(Parcel in, ClassLoader loader);
    }

    private record Kind<T>(int tag, Class<T> type, BiConsumer<Parcel, T> writer, Reading<T> reader) {
        void write(Parcel out, Object value) {
            writer.accept(out, type.cast(value));
        }
    }

    @SuppressWarnings("unchecked")
    private static final List<Kind<?>> KINDS = List.of(
            new Kind<>(0, String.class, Parcel::writeString, (in, loader) -> in.readString()),
            new Kind<>(1, Integer.class, Parcel::writeInt, (in, loader) -> in.readInt()),
            new Kind<>(2, Map.class, Parcel::writeMap, (in, loader) -> in.readHashMap(loader)),
            new Kind<>(3, Bundle.class, Parcel::writeBundle, (in, loader) -> in.readBundle(loader)),
            new Kind<>(4, Parcelable.class, (out, it) -> out.writeParcelable(it, 0), (in, loader) -> in.readParcelable(loader)),
            new Kind<>(5, Short.class, (out, it) -> out.writeInt(it), (in, loader) -> (short) in.readInt()),
            new Kind<>(6, Long.class, Parcel::writeLong, (in, loader) -> in.readLong()),
            new Kind<>(7, Float.class, Parcel::writeFloat, (in, loader) -> in.readFloat()),
            new Kind<>(8, Double.class, Parcel::writeDouble, (in, loader) -> in.readDouble()),
            new Kind<>(9, Boolean.class, Parcel::writeBoolean, (in, loader) -> in.readBoolean()),
            new Kind<>(10, CharSequence.class, ParcelValues::writeText, (in, loader) -> readText(in)),
            new Kind<>(11, List.class, Parcel::writeList, (in, loader) -> in.readArrayList(loader)),
            new Kind<>(12, SparseArray.class, Parcel::writeSparseArray, (in, loader) -> in.readSparseArray(loader)),
            new Kind<>(23, boolean[].class, Parcel::writeBooleanArray, (in, loader) -> in.createBooleanArray()),
            new Kind<>(13, byte[].class, Parcel::writeByteArray, (in, loader) -> in.createByteArray()),
            new Kind<>(14, String[].class, Parcel::writeStringArray, (in, loader) -> in.createStringArray()),
            new Kind<>(24, CharSequence[].class, (out, all) -> out.writeArrayOf(all, it -> writeText(out, it)), (in, loader) -> in.readArrayOf(CharSequence[]::new, () -> readText(in))),
            new Kind<>(16, Parcelable[].class, (out, it) -> out.writeParcelableArray(it, 0), (in, loader) -> in.readParcelableArray(loader)),
            new Kind<>(18, int[].class, Parcel::writeIntArray, (in, loader) -> in.createIntArray()),
            new Kind<>(19, long[].class, Parcel::writeLongArray, (in, loader) -> in.createLongArray()),
            new Kind<>(20, Byte.class, Parcel::writeByte, (in, loader) -> in.readByte()),
            new Kind<>(28, double[].class, Parcel::writeDoubleArray, (in, loader) -> in.createDoubleArray()),
            new Kind<>(29, Character.class, (out, it) -> out.writeInt(it), (in, loader) -> (char) in.readInt()),
            new Kind<>(31, char[].class, Parcel::writeCharArray, (in, loader) -> in.createCharArray()),
            new Kind<>(32, float[].class, Parcel::writeFloatArray, (in, loader) -> in.createFloatArray()),
            new Kind<>(17, Object[].class, Parcel::writeArray, (in, loader) -> in.readArray(loader)),
            new Kind<>(21, Serializable.class, Parcel::writeSerializable, (in, loader) -> in.readSerializable()));

    private ParcelValues() {}

    /** The 1 says that it has no styles. */
    private static void writeText(Parcel out, Object text) {
        out.writeInt(1);
        out.writeString(text == null ? null : text.toString());
    }

    private static CharSequence readText(Parcel in) {
        in.readInt();
        return in.readString();
    }

    static void write(Parcel out, Object value) {
        if (value == null) {
            out.writeInt(NULL);
            return;
        }
        // An array of a narrower class would come back as an Object[].
        Kind<?> kind = KINDS.stream().filter(it -> it.type == Object[].class ? value.getClass() == it.type : it.type.isInstance(value))
                .findFirst().orElseThrow(() -> new IllegalArgumentException("Parcel: unknown type for value " + value));
        out.writeInt(kind.tag);
        int lengthAt = out.dataPosition();
        if (SIZED.contains(kind.tag)) out.writeInt(-1);
        kind.write(out, value);
        if (SIZED.contains(kind.tag)) out.patchLength(lengthAt, lengthAt + 4);
    }

    static Object read(Parcel in, ClassLoader loader) {
        int tag = in.readInt();
        if (tag == NULL) return null;
        if (SIZED.contains(tag)) in.readInt();
        return KINDS.stream().filter(it -> it.tag == tag).findFirst()
                .orElseThrow(() -> new BadParcelableException("Unmarshalling unknown type code " + tag)).reader.read(in, loader);
    }
}
