package android.os;

import android.util.SparseArray;
import grimsey.android.Creators;
import java.io.Serializable;
import java.util.ArrayList;

@SuppressWarnings("unchecked")
public final class Bundle extends BaseBundle implements Cloneable, Parcelable {
    public static final Bundle EMPTY = new Bundle();
    public static final Creator<Bundle> CREATOR = new Creators<>(Bundle[]::new, Parcel::readBundle);

    /** "BNDL" */
    private static final int MAGIC = 0x4c444e42;

    private ClassLoader loader = Bundle.class.getClassLoader();

    public Bundle() {}

    public Bundle(int capacity) {}

    public Bundle(ClassLoader loader) {
        this.loader = loader;
    }

    public Bundle(Bundle other) {
        putAll(other);
        loader = other.loader;
    }

    public ClassLoader getClassLoader() {
        return loader;
    }

    public void setClassLoader(ClassLoader loader) {
        this.loader = loader;
    }

    public void putAll(Bundle other) {
        values.putAll(other.values);
    }

    @Override
    public Object clone() {
        return new Bundle(this);
    }

    public void putByte(String key, byte value) {
        put(key, value);
    }

    public byte getByte(String key) {
        return getByte(key, (byte) 0);
    }

    public byte getByte(String key, byte fallback) {
        return typed(key, Byte.class, fallback);
    }

    public void putByteArray(String key, byte[] value) {
        put(key, value);
    }

    public byte[] getByteArray(String key) {
        return typed(key, byte[].class, null);
    }

    public void putChar(String key, char value) {
        put(key, value);
    }

    public char getChar(String key) {
        return getChar(key, '\0');
    }

    public char getChar(String key, char fallback) {
        return typed(key, Character.class, fallback);
    }

    public void putCharArray(String key, char[] value) {
        put(key, value);
    }

    public char[] getCharArray(String key) {
        return typed(key, char[].class, null);
    }

    public void putShort(String key, short value) {
        put(key, value);
    }

    public short getShort(String key) {
        return getShort(key, (short) 0);
    }

    public short getShort(String key, short fallback) {
        return typed(key, Short.class, fallback);
    }

    public void putShortArray(String key, short[] value) {
        put(key, value);
    }

    public short[] getShortArray(String key) {
        return typed(key, short[].class, null);
    }

    public void putFloat(String key, float value) {
        put(key, value);
    }

    public float getFloat(String key) {
        return getFloat(key, 0);
    }

    public float getFloat(String key, float fallback) {
        return typed(key, Float.class, fallback);
    }

    public void putFloatArray(String key, float[] value) {
        put(key, value);
    }

    public float[] getFloatArray(String key) {
        return typed(key, float[].class, null);
    }

    public void putCharSequence(String key, CharSequence value) {
        put(key, value);
    }

    public CharSequence getCharSequence(String key) {
        return getCharSequence(key, null);
    }

    public CharSequence getCharSequence(String key, CharSequence fallback) {
        return typed(key, CharSequence.class, fallback);
    }

    public void putCharSequenceArray(String key, CharSequence[] value) {
        put(key, value);
    }

    public CharSequence[] getCharSequenceArray(String key) {
        return typed(key, CharSequence[].class, null);
    }

    public void putBundle(String key, Bundle value) {
        put(key, value);
    }

    public Bundle getBundle(String key) {
        return typed(key, Bundle.class, null);
    }

    public void putSerializable(String key, Serializable value) {
        put(key, value);
    }

    public Serializable getSerializable(String key) {
        return typed(key, Serializable.class, null);
    }

    public void putParcelableArray(String key, Parcelable[] value) {
        put(key, value);
    }

    public Parcelable[] getParcelableArray(String key) {
        return typed(key, Parcelable[].class, null);
    }

    public void putStringArrayList(String key, ArrayList<String> value) {
        put(key, value);
    }

    public ArrayList<String> getStringArrayList(String key) {
        return typed(key, ArrayList.class, null);
    }

    public void putIntegerArrayList(String key, ArrayList<Integer> value) {
        put(key, value);
    }

    public ArrayList<Integer> getIntegerArrayList(String key) {
        return typed(key, ArrayList.class, null);
    }

    public void putCharSequenceArrayList(String key, ArrayList<CharSequence> value) {
        put(key, value);
    }

    public ArrayList<CharSequence> getCharSequenceArrayList(String key) {
        return typed(key, ArrayList.class, null);
    }

    public <T extends Serializable> T getSerializable(String key, Class<T> type) {
        return typed(key, type, null);
    }

    public void putParcelable(String key, Parcelable value) {
        put(key, value);
    }

    public <T extends Parcelable> T getParcelable(String key) {
        return (T) typed(key, Parcelable.class, null);
    }

    public <T> T getParcelable(String key, Class<T> type) {
        return typed(key, type, null);
    }

    public void putParcelableArrayList(String key, ArrayList<? extends Parcelable> value) {
        put(key, value);
    }

    public <T extends Parcelable> ArrayList<T> getParcelableArrayList(String key) {
        return typed(key, ArrayList.class, null);
    }

    public <T> ArrayList<T> getParcelableArrayList(String key, Class<? extends T> type) {
        return typed(key, ArrayList.class, null);
    }

    public void putSparseParcelableArray(String key, SparseArray<? extends Parcelable> value) {
        put(key, value);
    }

    public <T extends Parcelable> SparseArray<T> getSparseParcelableArray(String key) {
        return typed(key, SparseArray.class, null);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public void writeToParcel(Parcel out, int flags) {
        if (isEmpty()) {
            out.writeInt(0);
            return;
        }
        int lengthAt = out.dataPosition();
        out.writeInt(-1);
        out.writeInt(MAGIC);
        out.writeInt(size());
        for (int index = 0; index < size(); index++) {
            out.writeString(values.keyAt(index));
            out.writeValue(values.valueAt(index));
        }
        out.patchLength(lengthAt, lengthAt + 8);
    }

    public void readFromParcel(Parcel in) {
        clear();
        read(in, in.readInt());
    }

    void read(Parcel in, int length) {
        if (length == 0) return;
        int magic = in.readInt();
        if (magic != MAGIC) throw new IllegalStateException("Bad magic number for Bundle: 0x" + Integer.toHexString(magic));
        for (int left = in.readCount(); left > 0; left--) put(in.readString(), in.readValue(loader));
    }

    @Override
    public String toString() {
        return "Bundle[" + values + "]";
    }
}
