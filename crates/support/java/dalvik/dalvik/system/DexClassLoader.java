package dalvik.system;

/** As {@link PathClassLoader}. The folder for optimised code has no effect, as on Android since API level 26. */
public class DexClassLoader extends BaseDexClassLoader {
    static {
        registerAsParallelCapable();
    }

    public DexClassLoader(String dexPath, String optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(dexPath, null, librarySearchPath, parent);
    }
}
