// as-resource: Plugin PluginPart Guest

import static support.Report.*;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.Supplier;

/** User loaders, their name spaces and errors, and hidden classes. */
public class ClassLoaders {
    public interface Counter { int next(); }

    static byte[] bytes(String name) throws ClassNotFoundException {
        try (InputStream in = ClassLoaders.class.getResourceAsStream("/" + name + ".bin")) {
            if (in != null) return in.readAllBytes();
        } catch (java.io.IOException e) {
            throw new ClassNotFoundException(name, e);
        }
        throw new ClassNotFoundException(name);
    }

    static class Loader extends ClassLoader {
        static { registerAsParallelCapable(); }

        final List<String> defined = new Vector<>();

        Loader(String name) { super(name, ClassLoaders.class.getClassLoader()); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            Class<?> result = define(name, bytes(name));
            defined.add(name);
            return result;
        }

        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

        Class<?> loaded(String name) { return findLoadedClass(name); }

        Counter plugin() throws Exception { return (Counter) make(loadClass("Plugin")); }
    }

    static Object make(Class<?> type) throws Exception {
        var constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    public static void main(String[] args) throws Throwable {
        ClassLoader app = ClassLoaders.class.getClassLoader();
        show("built in", app == ClassLoader.getSystemClassLoader(), app.getName(), app.getParent().getName(), app.getParent().getParent(),
                app.loadClass("ClassLoaders$Loader") == Loader.class);
        fails("not on the class path", () -> Class.forName("Plugin"));
        fails("not in the platform loader", () -> Class.forName("ClassLoaders", false, app.getParent()));
        Loader one = new Loader("one"), two = new Loader("two");
        Counter a = one.plugin(), b = two.plugin();
        show("lazy", one.defined, one.loaded("PluginPart"));
        show("separate statics", a.next(), a.next(), b.next(), one.defined);
        show("separate types", a.getClass() == b.getClass(), a.getClass().isInstance(b), a.getClass().getClassLoader() == one,
                Class.forName("[LPlugin;", false, two).getComponentType() == b.getClass(), one.loaded("Plugin"));
        show("frame", ((Supplier<?>) a).get());
        failsWith("cast", () -> a.equals(b));
        failsWith("another runtime package", () -> ((Runnable) a).run());

        byte[] plugin = bytes("Plugin"), newer = plugin.clone();
        newer[7] = 99;
        failsWith("twice", () -> one.define("Plugin", plugin));
        failsWith("wrong name", () -> new Loader("x").define("Other", plugin));
        failsWith("truncated", () -> new Loader("x").define("Plugin", Arrays.copyOf(plugin, 100)));
        failsWith("no magic", () -> new Loader("x").define("Plugin", new byte[64]));
        failsWith("too new", () -> new Loader("x").define("Plugin", newer));
        failsWith("reserved package", () -> new Loader("x").define("java.lang.Plugin", plugin));
        attempt("unnamed", () -> new Loader("x").define(null, plugin));
        Counter alone = (Counter) make(new Loader("x") {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException { throw new ClassNotFoundException("refused"); }
        }.define("Plugin", plugin));
        fails("the loader refuses", alone::next);

        Loader raced = new Loader("raced");
        inParallel(4, () -> raced.plugin().next());
        show("raced", raced.defined, raced.plugin().next());

        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes("Guest"), true).lookupClass();
        show("hidden", hidden.isHidden(), hidden.getName().startsWith("Guest/"), ((Counter) make(hidden)).next());
        failsWith("hidden by name", () -> Class.forName("Guest"));
        Class<?> guest = MethodHandles.lookup().defineClass(bytes("Guest"));
        show("defined by lookup", Class.forName("Guest") == guest, ((Counter) make(guest)).next());

        // One site sees many young classes from many loaders.
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            Counter counter = new Loader("many").plugin();
            for (int j = 0; j < 100; j++) sum += counter.next();
            if (i % 10 == 0) System.gc();
        }
        show("many loaders", sum);
    }
}

class Host { static void packagePrivate() {} }

class Plugin implements ClassLoaders.Counter, Supplier<Object>, Runnable {
    public int next() { return PluginPart.next(); }
    public Object get() { return new Throwable().getStackTrace()[0]; }
    public void run() { Host.packagePrivate(); }
    @Override public boolean equals(Object other) { return (Plugin) other == this; }
}

class PluginPart {
    static int count;
    static synchronized int next() { return ++count; }
}

class Guest implements ClassLoaders.Counter {
    static int count = 10;
    public int next() { Host.packagePrivate(); return ++count; }
}
