package dalvik.system;

/**
 * What a null parent means on Android: the whole platform. Here that is the JDK's modules, and the Android classes that
 * the application loader has. The app's own classes stay out of sight.
 */
final class BootClassLoader extends ClassLoader {
    static final BootClassLoader INSTANCE = new BootClassLoader();

    private BootClassLoader() {
        super(getPlatformClassLoader());
    }

    static ClassLoader unlessGiven(ClassLoader parent) {
        return parent == null ? INSTANCE : parent;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!isPlatformClass(name)) throw new ClassNotFoundException(name);
        return BootClassLoader.class.getClassLoader().loadClass(name);
    }

    private static native boolean isPlatformClass(String name);
}
