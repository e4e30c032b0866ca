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

/** An archive that the JDK cannot open, or a part of one, as a URL that a class loader can search. Nothing is written to disk. */
final class Part extends URLStreamHandler {
    private final int archive;
    private final String root;

    private Part(int archive) {
        this.archive = archive;
        // Characters that mean something in a URL would cut the root short.
        root = ("/" + Zip.location(archive) + "/").replaceAll("[^\\w!/.-]|\\.+(?=/)", "_").replaceAll("/+", "/");
    }

    @SuppressWarnings("deprecation")
    static URL urlOf(int archive) throws IOException {
        Part part = new Part(archive);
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
                byte[] content = path == null ? null
                        : Zip.read(archive, URLDecoder.decode(path.replace("+", "%2B"), StandardCharsets.UTF_8));
                if (content == null) throw new FileNotFoundException(url.toString());
                return new ByteArrayInputStream(content);
            }
        };
    }
}
