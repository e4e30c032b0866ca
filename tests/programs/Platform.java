import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** What libraries ask about the VM in passing, and the methods of Math that the VM replaces. */
public class Platform {
    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getPid() == ProcessHandle.current().pid());
        System.out.println(runtime.getUptime() >= 0 && runtime.getStartTime() <= System.currentTimeMillis());
        System.out.println(runtime.getInputArguments().contains("-cp"));
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.println(heap.getUsed() <= heap.getCommitted() && heap.getCommitted() <= heap.getMax());
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 300);
        long[] threads = ManagementFactory.getThreadMXBean().getAllThreadIds();
        System.out.println(Arrays.stream(threads).anyMatch(id -> id == Thread.currentThread().getId()));
        System.out.println(ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() > 0);
        System.out.println(ManagementFactory.getPlatformMBeanServer().getDefaultDomain());

        // The boot loader gets a module that is not in the JDK's image.
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        System.out.println(Arrays.asList(Package.getPackages()).contains(String.class.getPackage()));

        double[] edges = {0.0, -0.0, 1, -1, -2, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double x : edges) {
            StringBuilder line = new StringBuilder();
            for (double y : edges) line.append(Math.pow(x, y)).append(' ');
            line.append((float) Math.sin(x)).append(' ').append((float) Math.cos(x)).append(' ');
            line.append((float) Math.tan(x)).append(' ').append((float) Math.log(x)).append(' ');
            line.append((float) Math.exp(x)).append(' ').append(Math.fma(0.1, 10 * x, -x)).append(' ');
            System.out.println(line.append(Math.fma(0.1f, 10 * (float) x, (float) -x)));
        }
    }
}
