package dalvik.system;

/** Loads from a list of DEX files, archives and folders. */
public class PathClassLoader extends BaseDexClassLoader {
    static {
        registerAsParallelCapable();
    }

    public PathClassLoader(String dexPath, ClassLoader parent) {
        this(dexPath, null, parent);
    }

    public PathClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
        super(dexPath, null, librarySearchPath, parent);
    }
}
