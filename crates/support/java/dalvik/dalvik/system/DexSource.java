package dalvik.system;

import java.io.IOException;

/** The DEX code of one file or buffer, which the VM holds for as long as its loader lives. */
final class DexSource {
    private final ClassLoader loader;
    private final int number;

    /** {@code bytes} is a DEX file, or an archive with any number of them. {@code name} is for messages. */
    DexSource(ClassLoader loader, String name, byte[] bytes) throws IOException {
        this.loader = loader;
        number = open(loader, name, bytes);
    }

    /** Returns null if there is no such class here. */
    Class<?> define(String name) throws ClassNotFoundException {
        return define(number, loader, name);
    }

    private static native int open(ClassLoader loader, String name, byte[] bytes) throws IOException;

    private static native Class<?> define(int number, ClassLoader loader, String name) throws ClassNotFoundException;
}
