package dalvik.system;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Looks in the JDK, then on its own path, and only then in its parent. */
public final class DelegateLastClassLoader extends PathClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final boolean hasParentResources;

    public DelegateLastClassLoader(String dexPath, ClassLoader parent) {
        this(dexPath, null, parent, true);
    }

    public DelegateLastClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
        this(dexPath, librarySearchPath, parent, true);
    }

    public DelegateLastClassLoader(String dexPath, String librarySearchPath, ClassLoader parent, boolean delegateResourceLoading) {
        super(dexPath, librarySearchPath, parent);
        hasParentResources = delegateResourceLoading && parent != null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        try {
            return BootClassLoader.INSTANCE.loadClass(name);
        } catch (ClassNotFoundException notInJdk) {
            try {
                return findClass(name);
            } catch (ClassNotFoundException notOnPath) {
                try {
                    return Class.forName(name, false, getParent());
                } catch (ClassNotFoundException notInParent) {
                    throw notOnPath;
                }
            }
        }
    }

    @Override
    public URL getResource(String name) {
        URL found = getPlatformClassLoader().getResource(name);
        if (found == null) found = findResource(name);
        return found == null && hasParentResources ? getParent().getResource(name) : found;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> found = Collections.list(getPlatformClassLoader().getResources(name));
        found.addAll(Collections.list(findResources(name)));
        if (hasParentResources) found.addAll(Collections.list(getParent().getResources(name)));
        return Collections.enumeration(found);
    }
}
