package grimsey.android;

import android.content.res.XmlResourceParser;
import grimsey.archives.Zip;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The app's APK and its splits, among the archives of the class path. */
public final class Apk {
    static final String MANIFEST = "AndroidManifest.xml";
    /** The base comes first. Empty if the class path has only code. */
    static final List<Apk> ALL = find();

    final int archive;

    private Apk(int archive) {
        this.archive = archive;
    }

    /** The base is the first that is no split. A second app, such as one of tests, is left out. */
    private static List<Apk> find() {
        List<Apk> found = new ArrayList<>();
        boolean hasBase = false;
        for (int archive = 0; archive < Zip.count(); archive++) {
            Apk apk = new Apk(archive);
            List<String> names = apk.names();
            boolean hasAssets = names.contains("classes.dex") && names.stream().anyMatch(it -> it.startsWith("assets/"));
            if (!names.contains(MANIFEST) && !hasAssets) continue;
            if (apk.isSplit()) {
                found.add(apk);
            } else if (!hasBase) {
                found.add(0, apk);
                hasBase = true;
            }
        }
        return found;
    }

    private boolean isSplit() {
        try {
            return Zip.count() > 1 && xml(MANIFEST).root().plain("split") != null;
        } catch (DamagedEntry | IOException unknown) {
            return false;
        }
    }

    static Apk base() {
        if (ALL.isEmpty()) throw new IllegalStateException("this needs the app's APK, and the class path has none");
        return ALL.get(0);
    }

    /** An archive that cannot be listed has no entries. */
    List<String> names() {
        try {
            return Arrays.asList(Zip.names(archive));
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    String location(String entry) {
        return Zip.location(archive) + "!" + entry;
    }

    String path() {
        return new File(Zip.location(archive)).getAbsolutePath();
    }

    BinaryXml xml(String entry) throws IOException {
        byte[] bytes = Zip.read(archive, entry);
        if (bytes == null) throw new FileNotFoundException(location(entry));
        return new BinaryXml(location(entry), bytes);
    }

    /** An entry of the base or of a split. */
    public static byte[] read(String entry, String nameInError) throws IOException {
        for (Apk apk : ALL) {
            byte[] bytes = Zip.read(apk.archive, entry);
            if (bytes != null) return bytes;
        }
        throw new FileNotFoundException(nameInError);
    }

    public static XmlResourceParser parse(String entry) throws IOException {
        return new BinaryXmlParser(new BinaryXml(entry, read(entry, entry)));
    }

    /** The files and folders that are directly in a folder, whose name ends in a slash. */
    public static String[] list(String folder) {
        Set<String> children = new TreeSet<>();
        for (Apk apk : ALL) {
            for (String name : apk.names()) {
                if (name.startsWith(folder)) children.add(name.substring(folder.length()).split("/", 2)[0]);
            }
        }
        children.remove("");
        return children.toArray(new String[0]);
    }
}
