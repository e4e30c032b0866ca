package android.os;

public interface Parcelable {
    interface Creator<T> {
        T createFromParcel(Parcel in);
        T[] newArray(int size);
    }

    interface ClassLoaderCreator<T> extends Creator<T> {
        T createFromParcel(Parcel in, ClassLoader loader);
    }

    int describeContents();
    void writeToParcel(Parcel out, int flags);
}
