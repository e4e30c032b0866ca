import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Shows which library each loader of `dalvik.system` finds, with library `a` on the class path. */
public class DexLoaders {
    public static void main(String[] args) throws Exception {
        ClassLoader app = DexLoaders.class.getClassLoader();
        byte[] dex = Files.readAllBytes(Path.of("c.dex"));
        ByteBuffer buffer = ByteBuffer.allocateDirect(dex.length + 3).position(3).put(dex).position(3);
        show("PathClassLoader", "b.apk:c.dex", null);
        show("PathClassLoader", "b.apk", app);
        show("DexClassLoader", "absent.dex:a.jar:c.dex", null, null, null);
        show("InMemoryDexClassLoader", buffer, null);
        show("DelegateLastClassLoader", "b.apk", app);
        show("DelegateLastClassLoader", "probe.dex", app);
        show("PathClassLoader", "absent.dex:a/which.txt", null);
    }

    static void show(String sort, Object... arguments) throws Exception {
        ClassLoader loader = null;
        for (var constructor : Class.forName("dalvik.system." + sort).getConstructors()) {
            Class<?>[] types = constructor.getParameterTypes();
            if (types.length == arguments.length && types[0].isInstance(arguments[0])) loader = (ClassLoader) constructor.newInstance(arguments);
        }
        List<String> resources = new ArrayList<>();
        for (var url : Collections.list(loader.getResources("which.txt"))) {
            try (InputStream in = url.openStream()) {
                resources.add(new String(in.readAllBytes()).trim());
            }
        }
        try {
            Class<?> which = loader.loadClass("Which");
            System.out.println(sort + " " + which.getMethod("name").invoke(null) + " " + (which.getClassLoader() == loader) + " " + resources);
        } catch (ClassNotFoundException missing) {
            System.out.println(missing.getMessage() + ", with " + missing.getSuppressed().length + " causes");
        }
    }
}
