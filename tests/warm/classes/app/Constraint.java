import java.io.IOException;
import java.io.InputStream;

/** A plug-in implements an interface that names Token. With the argument `own`, its loader has a Token of its own. */
public class Constraint {
    public static class Token {}

    public interface Scale {
        int weigh(Token token);
    }

    public static class PlugIn implements Scale {
        public int weigh(Token token) {
            return 3;
        }
    }

    static class PlugInLoader extends ClassLoader {
        Class<?> define(String name) throws IOException {
            try (InputStream file = Constraint.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            }
        }
    }

    static int weigh(Scale scale, Token token) {
        return scale == null ? 0 : scale.weigh(token);
    }

    public static void main(String[] args) throws Exception {
        PlugInLoader loader = new PlugInLoader();
        Token token = new Token();
        if (args[0].equals("own")) loader.define("Constraint$Token");
        try {
            Scale scale = (Scale) loader.define("Constraint$PlugIn").getConstructor().newInstance();
            int total = 0;
            // With `own`, saved code is in place before the interpreter has called the plug-in.
            int first = args[0].equals("own") ? 20 : 0;
            for (int i = 0; i < 40; i++) total += weigh(i >= first && i % 2 == 0 ? scale : null, token);
            System.out.println(total);
        } catch (LinkageError e) {
            System.out.println(e.getMessage().substring(0, "loader constraint violation".length()));
        }
    }
}
