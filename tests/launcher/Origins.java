import java.io.File;
import java.io.FileOutputStream;
import java.lang.reflect.Field;
import java.net.URL;

/** Loads each class that is named, and says where it is from. An argument that starts with a sign does something else. */
public class Origins {
    public static void main(String[] args) throws Exception {
        ClassLoader loader = Origins.class.getClassLoader();
        for (String arg : args) {
            String rest = arg.substring(1);
            switch (arg.charAt(0)) {
                case '+' -> {
                    Field field = loader.getClass().getSuperclass().getDeclaredField("ucp");
                    field.setAccessible(true);
                    Object path = field.get(loader);
                    path.getClass().getMethod("addURL", URL.class).invoke(path, new File(rest).toURI().toURL());
                }
                case '-' -> new FileOutputStream(rest).close();
                case '!' -> System.out.println(new File(rest).delete());
                case '>' -> System.out.println(new File(rest + ".next").renameTo(new File(rest)));
                case '?' -> System.out.println(loader.getResource(rest));
                default -> describe(loader, arg);
            }
        }
    }

    static void describe(ClassLoader loader, String name) {
        try {
            Class<?> found = loader.loadClass(name);
            Package p = found.getPackage();
            System.out.printf("%s %s signed=%b sealed=%b %s %s %s%n", name, found.getProtectionDomain().getCodeSource().getLocation(),
                found.getSigners() != null, p.isSealed(), p.getSpecificationTitle(), p.getImplementationVersion(), p.getImplementationVendor());
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            System.out.println(e);
        }
    }
}
