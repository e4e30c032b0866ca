package android.content;

import android.net.Uri;
import android.os.Bundle;
import android.os.Parcel;
import android.os.Parcelable;
import android.util.ArraySet;
import grimsey.android.Creators;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;

/** A description of an action, with its extras. Nothing delivers it. */
@SuppressWarnings("overloads")
public class Intent implements Parcelable, Cloneable {
    public static final String ACTION_MAIN = "android.intent.action.MAIN", ACTION_VIEW = "android.intent.action.VIEW";
    public static final String CATEGORY_LAUNCHER = "android.intent.category.LAUNCHER";
    public static final Creator<Intent> CREATOR = new Creators<>(Intent[]::new, Intent::new);

    private String action, type, packageName;
    private Uri data;
    private ComponentName component;
    private Set<String> categories;
    private Bundle extras;
    private int flags;

    public Intent() {}

    public Intent(String action) {
        this.action = action;
    }

    public Intent(String action, Uri data) {
        this(action);
        this.data = data;
    }

    public Intent(Context context, Class<?> target) {
        this(null, null, context, target);
    }

    public Intent(String action, Uri data, Context context, Class<?> target) {
        this(action, data);
        component = new ComponentName(context, target);
    }

    public Intent(Intent other) {
        this(other.action, other.data);
        type = other.type;
        packageName = other.packageName;
        component = other.component;
        flags = other.flags;
        if (other.categories != null) categories = new ArraySet<>(other.categories);
        if (other.extras != null) extras = new Bundle(other.extras);
    }

    private Intent(Parcel in) {
        this(in.readString(), Uri.CREATOR.createFromParcel(in));
        type = in.readString();
        flags = in.readInt();
        packageName = in.readString();
        component = in.readTypedObject(ComponentName.CREATOR);
        List<String> names = in.createStringArrayList();
        if (names != null) categories = new ArraySet<>(names);
        extras = in.readBundle();
    }

    @Override
    public void writeToParcel(Parcel out, int parcelFlags) {
        out.writeString(action);
        Uri.writeToParcel(out, data);
        out.writeString(type);
        out.writeInt(flags);
        out.writeString(packageName);
        out.writeTypedObject(component, parcelFlags);
        out.writeStringList(categories == null ? null : new ArrayList<>(categories));
        out.writeBundle(extras);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public Object clone() {
        return new Intent(this);
    }

    public static Intent makeMainActivity(ComponentName activity) {
        return new Intent(ACTION_MAIN).setComponent(activity).addCategory(CATEGORY_LAUNCHER);
    }

    public static Intent createChooser(Intent target, CharSequence title) {
        Intent chooser = new Intent("android.intent.action.CHOOSER").putExtra("android.intent.extra.INTENT", target);
        return title == null ? chooser : chooser.putExtra("android.intent.extra.TITLE", title);
    }

    public String getAction() {
        return action;
    }

    public Intent setAction(String action) {
        this.action = action == null ? null : action.intern();
        return this;
    }

    public Uri getData() {
        return data;
    }

    public String getDataString() {
        return data == null ? null : data.toString();
    }

    public String getScheme() {
        return data == null ? null : data.getScheme();
    }

    public String getType() {
        return type;
    }

    /** Setting one of the data and the type clears the other. */
    public Intent setData(Uri data) {
        return setDataAndType(data, null);
    }

    public Intent setType(String type) {
        return setDataAndType(null, type);
    }

    public Intent setDataAndType(Uri data, String type) {
        this.data = data;
        this.type = type;
        return this;
    }

    public String getPackage() {
        return packageName;
    }

    public Intent setPackage(String packageName) {
        this.packageName = packageName;
        return this;
    }

    public ComponentName getComponent() {
        return component;
    }

    public Intent setComponent(ComponentName component) {
        this.component = component;
        return this;
    }

    public Intent setClass(Context context, Class<?> target) {
        return setComponent(new ComponentName(context, target));
    }

    public Intent setClassName(Context context, String name) {
        return setComponent(new ComponentName(context, name));
    }

    public Intent setClassName(String packageName, String name) {
        return setComponent(new ComponentName(packageName, name));
    }

    public int getFlags() {
        return flags;
    }

    public Intent setFlags(int flags) {
        this.flags = flags;
        return this;
    }

    public Intent addFlags(int added) {
        return setFlags(flags | added);
    }

    public void removeFlags(int removed) {
        flags &= ~removed;
    }

    public Set<String> getCategories() {
        return categories;
    }

    public boolean hasCategory(String category) {
        return categories != null && categories.contains(category);
    }

    public Intent addCategory(String category) {
        if (categories == null) categories = new ArraySet<>();
        categories.add(category.intern());
        return this;
    }

    public void removeCategory(String category) {
        if (categories != null && categories.remove(category) && categories.isEmpty()) categories = null;
    }

    private List<Object> filtered() {
        return Arrays.asList(action, data, type, packageName, component, categories);
    }

    public boolean filterEquals(Intent other) {
        return other != null && filtered().equals(other.filtered());
    }

    public int filterHashCode() {
        return filtered().stream().mapToInt(Objects::hashCode).sum();
    }

    private Bundle extras() {
        if (extras == null) extras = new Bundle();
        return extras;
    }

    private Bundle found() {
        return extras == null ? Bundle.EMPTY : extras;
    }

    /** A copy. */
    public Bundle getExtras() {
        return extras == null ? null : new Bundle(extras);
    }

    public boolean hasExtra(String name) {
        return found().containsKey(name);
    }

    public void removeExtra(String name) {
        if (extras != null) extras.remove(name);
        if (found().isEmpty()) extras = null;
    }

    public Intent putExtras(Bundle more) {
        extras().putAll(more);
        return this;
    }

    public Intent putExtras(Intent other) {
        return other.extras == null ? this : putExtras(other.extras);
    }

    public Intent replaceExtras(Bundle others) {
        extras = others == null ? null : new Bundle(others);
        return this;
    }

    public void setExtrasClassLoader(ClassLoader loader) {
        if (extras != null) extras.setClassLoader(loader);
    }

    public Intent putExtra(String name, boolean value) {
        extras().putBoolean(name, value);
        return this;
    }

    public boolean getBooleanExtra(String name, boolean fallback) {
        return found().getBoolean(name, fallback);
    }

    public Intent putExtra(String name, boolean[] value) {
        extras().putBooleanArray(name, value);
        return this;
    }

    public boolean[] getBooleanArrayExtra(String name) {
        return found().getBooleanArray(name);
    }

    public Intent putExtra(String name, byte value) {
        extras().putByte(name, value);
        return this;
    }

    public byte getByteExtra(String name, byte fallback) {
        return found().getByte(name, fallback);
    }

    public Intent putExtra(String name, byte[] value) {
        extras().putByteArray(name, value);
        return this;
    }

    public byte[] getByteArrayExtra(String name) {
        return found().getByteArray(name);
    }

    public Intent putExtra(String name, char value) {
        extras().putChar(name, value);
        return this;
    }

    public char getCharExtra(String name, char fallback) {
        return found().getChar(name, fallback);
    }

    public Intent putExtra(String name, char[] value) {
        extras().putCharArray(name, value);
        return this;
    }

    public char[] getCharArrayExtra(String name) {
        return found().getCharArray(name);
    }

    public Intent putExtra(String name, short value) {
        extras().putShort(name, value);
        return this;
    }

    public short getShortExtra(String name, short fallback) {
        return found().getShort(name, fallback);
    }

    public Intent putExtra(String name, short[] value) {
        extras().putShortArray(name, value);
        return this;
    }

    public short[] getShortArrayExtra(String name) {
        return found().getShortArray(name);
    }

    public Intent putExtra(String name, int value) {
        extras().putInt(name, value);
        return this;
    }

    public int getIntExtra(String name, int fallback) {
        return found().getInt(name, fallback);
    }

    public Intent putExtra(String name, int[] value) {
        extras().putIntArray(name, value);
        return this;
    }

    public int[] getIntArrayExtra(String name) {
        return found().getIntArray(name);
    }

    public Intent putExtra(String name, long value) {
        extras().putLong(name, value);
        return this;
    }

    public long getLongExtra(String name, long fallback) {
        return found().getLong(name, fallback);
    }

    public Intent putExtra(String name, long[] value) {
        extras().putLongArray(name, value);
        return this;
    }

    public long[] getLongArrayExtra(String name) {
        return found().getLongArray(name);
    }

    public Intent putExtra(String name, float value) {
        extras().putFloat(name, value);
        return this;
    }

    public float getFloatExtra(String name, float fallback) {
        return found().getFloat(name, fallback);
    }

    public Intent putExtra(String name, float[] value) {
        extras().putFloatArray(name, value);
        return this;
    }

    public float[] getFloatArrayExtra(String name) {
        return found().getFloatArray(name);
    }

    public Intent putExtra(String name, double value) {
        extras().putDouble(name, value);
        return this;
    }

    public double getDoubleExtra(String name, double fallback) {
        return found().getDouble(name, fallback);
    }

    public Intent putExtra(String name, double[] value) {
        extras().putDoubleArray(name, value);
        return this;
    }

    public double[] getDoubleArrayExtra(String name) {
        return found().getDoubleArray(name);
    }

    public Intent putExtra(String name, String value) {
        extras().putString(name, value);
        return this;
    }

    public String getStringExtra(String name) {
        return found().getString(name);
    }

    public Intent putExtra(String name, String[] value) {
        extras().putStringArray(name, value);
        return this;
    }

    public String[] getStringArrayExtra(String name) {
        return found().getStringArray(name);
    }

    public Intent putExtra(String name, CharSequence value) {
        extras().putCharSequence(name, value);
        return this;
    }

    public CharSequence getCharSequenceExtra(String name) {
        return found().getCharSequence(name);
    }

    public Intent putExtra(String name, CharSequence[] value) {
        extras().putCharSequenceArray(name, value);
        return this;
    }

    public CharSequence[] getCharSequenceArrayExtra(String name) {
        return found().getCharSequenceArray(name);
    }

    public Intent putExtra(String name, Bundle value) {
        extras().putBundle(name, value);
        return this;
    }

    public Bundle getBundleExtra(String name) {
        return found().getBundle(name);
    }

    public Intent putExtra(String name, Serializable value) {
        extras().putSerializable(name, value);
        return this;
    }

    public Serializable getSerializableExtra(String name) {
        return found().getSerializable(name);
    }

    public Intent putExtra(String name, Parcelable[] value) {
        extras().putParcelableArray(name, value);
        return this;
    }

    public Parcelable[] getParcelableArrayExtra(String name) {
        return found().getParcelableArray(name);
    }

    public Intent putStringArrayListExtra(String name, ArrayList<String> value) {
        extras().putStringArrayList(name, value);
        return this;
    }

    public ArrayList<String> getStringArrayListExtra(String name) {
        return found().getStringArrayList(name);
    }

    public Intent putIntegerArrayListExtra(String name, ArrayList<Integer> value) {
        extras().putIntegerArrayList(name, value);
        return this;
    }

    public ArrayList<Integer> getIntegerArrayListExtra(String name) {
        return found().getIntegerArrayList(name);
    }

    public <T extends Serializable> T getSerializableExtra(String name, Class<T> wanted) {
        return found().getSerializable(name, wanted);
    }

    public Intent putExtra(String name, Parcelable value) {
        extras().putParcelable(name, value);
        return this;
    }

    public <T extends Parcelable> T getParcelableExtra(String name) {
        return found().getParcelable(name);
    }

    public <T> T getParcelableExtra(String name, Class<T> wanted) {
        return found().getParcelable(name, wanted);
    }

    public Intent putParcelableArrayListExtra(String name, ArrayList<? extends Parcelable> value) {
        extras().putParcelableArrayList(name, value);
        return this;
    }

    public <T extends Parcelable> ArrayList<T> getParcelableArrayListExtra(String name) {
        return found().getParcelableArrayList(name);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ", "Intent { ", " }");
        if (action != null) text.add("act=" + action);
        if (categories != null) text.add("cat=[" + String.join(",", categories) + "]");
        if (data != null) text.add("dat=" + data);
        if (type != null) text.add("typ=" + type);
        if (flags != 0) text.add("flg=0x" + Integer.toHexString(flags));
        if (packageName != null) text.add("pkg=" + packageName);
        if (component != null) text.add("cmp=" + component.flattenToShortString());
        if (extras != null) text.add("(has extras)");
        return text.toString();
    }
}
