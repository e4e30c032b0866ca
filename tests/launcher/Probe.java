import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Reports what the launcher set up. The first argument says what to report. */
public class Probe {
    static Object garbage;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "which":
                System.out.println(Which.name());
                break;
            case "source":
                System.out.println(Which.class.getProtectionDomain().getCodeSource().getLocation());
                break;
            case "resources":
                for (URL url : Collections.list(Probe.class.getClassLoader().getResources("which.txt"))) copy(url.openStream());
                break;
            case "services":
                for (Supplier<?> service : ServiceLoader.load(Supplier.class)) System.out.println(service.get());
                break;
            case "properties":
                for (int i = 1; i < args.length; i++) System.out.println(System.getProperty(args[i]));
                break;
            case "arguments":
                System.out.println(Arrays.toString(args));
                break;
            case "input":
                copy(System.in);
                break;
            case "assertions":
                boolean enabled = false;
                assert enabled = true;
                System.out.println(enabled + " " + Which.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus());
                break;
            case "open":
                try {
                    String.class.getDeclaredField("value").setAccessible(true);
                    System.out.println("open");
                } catch (RuntimeException e) {
                    System.out.println("closed");
                }
                break;
            case "heap":
                System.out.println((Runtime.getRuntime().maxMemory() + (32 << 20)) / (64 << 20) * 64);
                break;
            case "recurse":
                System.out.println(depth(200_000));
                break;
            case "work":
                for (int i = 0; i < 3_000_000; i++) garbage = new int[i & 31];
                System.gc();
                System.exit(3);
                break;
            default:
                throw new IllegalArgumentException(args[0]);
        }
    }

    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

    static void copy(InputStream in) throws Exception {
        for (int next; (next = in.read()) >= 0; ) System.out.write(next);
        System.out.flush();
    }
}

class NoMain {}

class InstanceMain { public void main(String[] args) {} }

class InheritsMain extends Probe {}
