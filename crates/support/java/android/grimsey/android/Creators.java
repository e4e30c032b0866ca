package grimsey.android;

import android.os.Parcel;
import android.os.Parcelable;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A {@code CREATOR} made of two functions. */
public record Creators<T>(IntFunction<T[]> arrays, Function<Parcel, T> reader) implements Parcelable.Creator<T> {
    @Override
    public T createFromParcel(Parcel in) {
        return reader.apply(in);
    }

    @Override
    public T[] newArray(int size) {
        return arrays.apply(size);
    }
}
