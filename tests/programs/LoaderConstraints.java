// forms: class
import static support.Report.*;

import java.io.InputStream;
import java.util.function.Consumer;

/** Two loaders that share a member must mean the same class by each name in its descriptor. */
public class LoaderConstraints {
    public static class Token {}

    public static class LateToken {}

    public static Token token = new Token();

    public static void take(Token[] tokens) {}

    public static void takeLate(LateToken token) {}

    public interface Taker {
        void take(Token token);
    }

    public static class Parent {
        public Token make() { return null; }
    }

    /** Defines the `Guest` classes, and its own copy of `copied`. */
    static class Splitter extends ClassLoader {
        final String copied;

        Splitter(String copied) { this.copied = "LoaderConstraints$" + copied; }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("Guest") && !name.equals(copied)) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try (InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    @SuppressWarnings("unchecked")
    static Consumer<String> guest(String copied) throws Exception {
        var constructor = new Splitter(copied).loadClass("Guest").getDeclaredConstructor();
        constructor.setAccessible(true);
        return (Consumer<String>) constructor.newInstance();
    }

    public static void main(String[] args) throws Throwable {
        for (String copied : new String[] {"Nothing", "Token"}) {
            for (String step : new String[] {"field", "method", "override", "interface"}) {
                for (String order : new String[] {"load " + step, step + " load"}) {
                    Consumer<String> guest = guest(copied);
                    failsWith(copied + " copied, " + order, () -> {
                        for (String word : order.split(" ")) guest.accept(word);
                    });
                }
            }
        }
        Consumer<String> guest = guest("LateToken");
        failsWith("tied while neither has it", () -> guest.accept("late"));
        failsWith("the parent loads it", () -> Class.forName("LoaderConstraints$LateToken"));
        failsWith("the child loads another", () -> guest.accept("load late"));
    }
}

class GuestChild extends LoaderConstraints.Parent {
    @Override public LoaderConstraints.Token make() { return null; }
}

class GuestTaker implements LoaderConstraints.Taker {
    @Override public void take(LoaderConstraints.Token token) {}
}

class Guest implements Consumer<String> {
    @Override public void accept(String step) {
        switch (step) {
            case "load" -> new LoaderConstraints.Token();
            case "field" -> String.valueOf(LoaderConstraints.token);
            case "method" -> LoaderConstraints.take(null);
            case "override" -> new GuestChild();
            case "interface" -> ((LoaderConstraints.Taker) (Object) new GuestTaker()).take(null);
            case "late" -> LoaderConstraints.takeLate(null);
            default -> new LoaderConstraints.LateToken();
        }
    }
}
