package dalvik.system;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;

/** Finds classes in DEX code, and resources in archives and folders. It does not read class files. */
public class BaseDexClassLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final List<DexSource> sources = new ArrayList<>();
    /** Why some files could not be read. A class that is not found reports them. */
    private final List<IOException> failures = new ArrayList<>();
    private final List<File> libraryFolders;
    private final URLClassLoader resources;
    private final String description;

    /** Both paths have {@code :} between their elements. {@code optimizedDirectory} has no effect. */
    public BaseDexClassLoader(String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(BootClassLoader.unlessGiven(parent));
        if (dexPath == null) throw new NullPointerException("dexPath == null");
        List<File> files = split(dexPath);
        List<URL> urls = new ArrayList<>();
        for (File file : files) {
            try {
                if (!file.isDirectory()) sources.add(new DexSource(this, file.getPath(), read(file)));
                if (!file.getName().endsWith(".dex")) urls.add(file.toURI().toURL());
            } catch (IOException failure) {
                failures.add(failure);
            }
        }
        libraryFolders = split(librarySearchPath);
        resources = new URLClassLoader(urls.toArray(new URL[0]), null);
        description = files.toString();
    }

    BaseDexClassLoader(ByteBuffer[] buffers, String librarySearchPath, ClassLoader parent) {
        super(BootClassLoader.unlessGiven(parent));
        for (ByteBuffer buffer : buffers) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            try {
                sources.add(new DexSource(this, "DEX in memory", bytes));
            } catch (IOException failure) {
                failures.add(failure);
            }
        }
        libraryFolders = split(librarySearchPath);
        resources = new URLClassLoader(new URL[0], null);
        description = "[DEX in memory]";
    }

    /** Through {@code java.io}, which has the files that an app keeps in memory. */
    private static byte[] read(File file) throws IOException {
        try (FileInputStream in = new FileInputStream(file)) {
            return in.readAllBytes();
        }
    }

    private static List<File> split(String path) {
        List<File> files = new ArrayList<>();
        for (String name : path == null ? new String[0] : path.split(File.pathSeparator)) {
            if (!name.isEmpty()) files.add(new File(name));
        }
        return files;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            for (int index = 0; found == null && index < sources.size(); index++) {
                found = sources.get(index).define(name);
            }
            if (found != null) return found;
        }
        ClassNotFoundException missing = new ClassNotFoundException("Didn't find class \"" + name + "\" on path: " + description);
        for (IOException failure : failures) missing.addSuppressed(failure);
        throw missing;
    }

    @Override
    protected URL findResource(String name) {
        return resources.findResource(name);
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        return resources.findResources(name);
    }

    @Override
    public String findLibrary(String name) {
        for (File folder : libraryFolders) {
            File library = new File(folder, System.mapLibraryName(name));
            if (library.isFile()) return library.getAbsolutePath();
        }
        return null;
    }

    @Override
    public String toString() {
        return getClass().getName() + description;
    }
}
