package grimsey.archives;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** An archive that has an empty entry for each class of a DEX package, for a scanner that only lists names. */
final class DexPackages {
    private DexPackages() {}

    static Enumeration<URL> withListing(Enumeration<URL> found, String folder, String[] classes) throws IOException {
        File listing = java.nio.file.Files.createTempFile("grimsey-dex-package", ".jar").toFile();
        listing.deleteOnExit();
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(listing))) {
            for (String name : new TreeSet<>(Arrays.asList(classes))) out.putNextEntry(new ZipEntry(name + ".class"));
        }
        List<URL> all = Collections.list(found);
        all.add(URI.create("jar:" + listing.toURI() + "!" + new File("/" + folder).toURI().getRawPath()).toURL());
        return Collections.enumeration(all);
    }
}
