package android.content;

import android.os.Parcel;
import android.os.Parcelable;
import grimsey.android.Creators;
import java.util.Objects;

public final class ComponentName implements Parcelable, Cloneable, Comparable<ComponentName> {
    public static final Creator<ComponentName> CREATOR = new Creators<>(ComponentName[]::new, ComponentName::new);

    private final String packageName, className;

    public ComponentName(String packageName, String className) {
        this.packageName = Objects.requireNonNull(packageName, "package name is null");
        this.className = Objects.requireNonNull(className, "class name is null");
    }

    public ComponentName(Context context, String className) {
        this(context.getPackageName(), className);
    }

    public ComponentName(Context context, Class<?> type) {
        this(context, type.getName());
    }

    public ComponentName(Parcel in) {
        this(in.readString(), in.readString());
    }

    public static ComponentName createRelative(String packageName, String name) {
        return new ComponentName(packageName, name.startsWith(".") ? packageName + name : name);
    }

    public static ComponentName unflattenFromString(String text) {
        int slash = text.indexOf('/');
        return slash < 0 || slash + 1 == text.length() ? null : createRelative(text.substring(0, slash), text.substring(slash + 1));
    }

    public String getPackageName() {
        return packageName;
    }

    public String getClassName() {
        return className;
    }

    public String getShortClassName() {
        return className.startsWith(packageName + '.') ? className.substring(packageName.length()) : className;
    }

    public String flattenToString() {
        return packageName + '/' + className;
    }

    public String flattenToShortString() {
        return packageName + '/' + getShortClassName();
    }

    public String toShortString() {
        return '{' + flattenToString() + '}';
    }

    @Override
    public String toString() {
        return "ComponentInfo" + toShortString();
    }

    @Override
    public ComponentName clone() {
        return new ComponentName(packageName, className);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ComponentName name && compareTo(name) == 0;
    }

    @Override
    public int hashCode() {
        return packageName.hashCode() + className.hashCode();
    }

    @Override
    public int compareTo(ComponentName other) {
        int order = packageName.compareTo(other.packageName);
        return order != 0 ? order : className.compareTo(other.className);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public void writeToParcel(Parcel out, int flags) {
        out.writeString(packageName);
        out.writeString(className);
    }
}
