package grimsey.archives;

import java.io.IOException;

/**
 * The archives of the class path and the parts of its bundles, each by a number. The VM reads them as Android does, so
 * entries that the JDK refuses are readable, and a damaged entry does not spoil the others.
 */
public final class Zip {
    private Zip() {}

    public static native int count();

    /** Such as {@code app.apk} or {@code app.apks!splits/base.apk}. */
    public static native String location(int archive);

    public static native String[] names(int archive) throws IOException;

    /** Returns null if there is no such entry. */
    public static native byte[] read(int archive, String name) throws IOException;

    /** The pairs of the APK Signing Block, or null if there is none. */
    public static native byte[] signingBlock(int archive) throws IOException;
}
