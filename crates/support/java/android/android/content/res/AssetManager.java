package android.content.res;

import grimsey.android.Apk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

public final class AssetManager implements AutoCloseable {
    public static final int ACCESS_UNKNOWN = 0, ACCESS_RANDOM = 1, ACCESS_STREAMING = 2, ACCESS_BUFFER = 3;

    public InputStream open(String name) throws IOException {
        return new ByteArrayInputStream(Apk.read("assets/" + Objects.requireNonNull(name, "fileName"), name));
    }

    public InputStream open(String name, int access) throws IOException {
        return open(name);
    }

    public String[] list(String folder) throws IOException {
        return Apk.list(("assets/" + folder + "/").replaceAll("/+", "/"));
    }

    public XmlResourceParser openXmlResourceParser(String entry) throws IOException {
        return Apk.parse(entry);
    }

    @Override
    public void close() {}
}
