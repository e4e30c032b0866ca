package grimsey.archives;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/** A folder or an archive inside an archive, as a URL that a class loader can search. Nothing is written to disk. */
final class Part extends URLStreamHandler {
    private final ZipFile outer;
    private final String name;
    private final String root;
    /** The entries of an inner archive, which can only be read from start to end. Null until it is first searched. */
    private Map<String, byte[]> unpacked;

    private Part(String file, String name) throws IOException {
        this.outer = new ZipFile(file);
        this.name = name;
        // Characters that mean something in a URL would cut the root short.
        this.root = ("/" + file + "!/" + name + "/").replaceAll("[^\\w!/.-]|\\.+(?=/)", "_").replaceAll("/+", "/");
    }

    /** The name of a folder ends in a slash. */
    static URL urlOf(String file, String name) throws IOException {
        Part part = new Part(file, name);
        URL url = new URL("grimsey-part", null, -1, part.root, part);
        // Loads the connection's class now, since later the search for it would need a connection.
        url.openConnection();
        return url;
    }

    @Override
    protected URLConnection openConnection(URL address) {
        return new URLConnection(address) {
            @Override
            public void connect() {}

            @Override
            public InputStream getInputStream() throws IOException {
                String path = url.getPath().startsWith(root) ? url.getPath().substring(root.length()) : null;
                InputStream content = path == null ? null : open(URLDecoder.decode(path.replace("+", "%2B"), StandardCharsets.UTF_8));
                if (content == null) throw new FileNotFoundException(url.toString());
                return content;
            }
        };
    }

    private InputStream open(String path) throws IOException {
        if (name.endsWith("/")) {
            ZipEntry entry = outer.getEntry(name + path);
            return entry == null ? null : outer.getInputStream(entry);
        }
        byte[] bytes = unpacked().get(path);
        return bytes == null ? null : new ByteArrayInputStream(bytes);
    }

    private synchronized Map<String, byte[]> unpacked() throws IOException {
        if (unpacked == null) {
            unpacked = new HashMap<>();
            try (ZipInputStream inner = new ZipInputStream(outer.getInputStream(outer.getEntry(name)))) {
                for (ZipEntry entry; (entry = inner.getNextEntry()) != null; ) {
                    if (!entry.getName().matches("classes\\d*\\.dex")) unpacked.put(entry.getName(), inner.readAllBytes());
                }
            }
        }
        return unpacked;
    }
}
