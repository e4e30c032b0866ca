import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** The beans of memory, threads, flags and commands. It prints the same on HotSpot with the serial collector. */
public class Beans {
    static final BlockingQueue<Notification> TOLD = new LinkedBlockingQueue<>();
    static volatile Object sink;

    static CompositeData await(String type) throws Exception {
        for (Notification told; ; ) if ((told = TOLD.take()).getType().equals(type)) return (CompositeData) told.getUserData();
    }

    static void listen(Object bean) {
        ((NotificationEmitter) bean).addNotificationListener((told, unused) -> TOLD.add(told), null, null);
    }

    static void attempt(Callable<?> work) {
        try {
            System.out.println(work.call());
        } catch (Exception e) {
            System.out.println(e.getClass().getName());
        }
    }

    static void memory() throws Exception {
        MemoryPoolMXBean old = null;
        List<MemoryPoolMXBean> pools = new ArrayList<>(ManagementFactory.getMemoryPoolMXBeans());
        pools.sort(Comparator.comparing(MemoryPoolMXBean::getName));
        for (MemoryPoolMXBean pool : pools) {
            if (pool.getName().equals("Tenured Gen")) old = pool;
            if (pool.getType() == MemoryType.NON_HEAP && !pool.getName().equals("Metaspace")) continue;
            System.out.println(pool.getName() + " " + new TreeSet<>(List.of(pool.getMemoryManagerNames())) + " " + pool.isUsageThresholdSupported()
                    + " " + pool.isCollectionUsageThresholdSupported() + " " + (pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed()));
        }
        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
        listen(full);
        listen(ManagementFactory.getMemoryMXBean());
        sink = new byte[8 << 20];
        System.gc();
        sink = null;
        System.gc();
        long number = full.getCollectionCount();
        GarbageCollectionNotificationInfo info;
        do {
            info = GarbageCollectionNotificationInfo.from(await(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION));
        } while (info.getGcInfo().getId() < number);
        long freed = info.getGcInfo().getMemoryUsageBeforeGc().values().stream().mapToLong(MemoryUsage::getUsed).sum()
                - info.getGcInfo().getMemoryUsageAfterGc().values().stream().mapToLong(MemoryUsage::getUsed).sum();
        System.out.println(info.getGcName() + ", " + info.getGcAction() + ", " + info.getGcCause() + ", " + (freed > 7 << 20));
        System.out.println("last " + (full.getLastGcInfo().getId() >= number));

        long threshold = old.getUsage().getUsed() + (8 << 20);
        old.setUsageThreshold(threshold);
        old.setCollectionUsageThreshold(threshold);
        System.out.println("exceeded " + old.isUsageThresholdExceeded());
        sink = new byte[16 << 20];
        System.gc();
        System.gc();
        Set<String> awaited = new HashSet<>(Set.of(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED));
        while (!awaited.isEmpty()) awaited.remove(TOLD.take().getType());
        System.out.println("exceeded " + old.isUsageThresholdExceeded() + " " + old.getUsageThresholdCount() + " " + old.isCollectionUsageThresholdExceeded());
        System.out.println("compiler " + (ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0));
    }

    static void threads() throws Exception {
        var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = bean.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 2000; i++) sink = new byte[i % 100 == 0 ? 99_984 : 984];
        System.out.println("allocated MB " + Math.round((bean.getCurrentThreadAllocatedBytes() - before) / 1e6));

        bean.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        Thread other = new Thread(() -> {
            sink = new byte[3_000_000];
            synchronized (lock) { sink = null; }
        });
        synchronized (lock) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(60);
            System.out.println("blocked " + (bean.getThreadInfo(other.getId()).getBlockedTime() >= 30));
            System.out.println("waited " + (bean.getThreadInfo(Thread.currentThread().getId()).getWaitedTime() >= 50));
            System.out.println("other's MB " + bean.getThreadAllocatedBytes(other.getId()) / 1_000_000);
        }
        other.join();
        System.out.println("ended " + Arrays.toString(bean.getThreadAllocatedBytes(new long[] {other.getId()})));
        bean.setThreadContentionMonitoringEnabled(false);
        System.out.println("untimed " + bean.getThreadInfo(Thread.currentThread().getId()).getBlockedTime());
    }

    static void flags() throws Exception {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : "UseCompressedOops ObjectAlignmentInBytes MaxHeapSize HeapDumpPath MaxRAMPercentage ActiveProcessorCount LockingMode None".split(" ")) {
            // HotSpot 21 hides it as experimental.
            if (name.equals("LockingMode") && Runtime.version().feature() == 21) continue;
            attempt(() -> name + "=" + bean.getVMOption(name).getValue() + " " + bean.getVMOption(name).getOrigin());
        }
        for (String change : "HeapDumpOnOutOfMemoryError=true HeapDumpPath=a HeapDumpGzipLevel=3 HeapDumpGzipLevel=10 MaxHeapSize=1".split(" ")) {
            String[] parts = change.split("=");
            attempt(() -> {
                bean.setVMOption(parts[0], parts[1]);
                return bean.getVMOption(parts[0]);
            });
        }
        System.out.println(bean.getDiagnosticOptions().stream().map(VMOption::getName).anyMatch("HeapDumpPath"::equals));
    }

    /** As a console does, which reads all that there is. */
    static void server() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    if (!attribute.getName().matches(".*Threshold.*|BootClassPath")) throw e;
                }
            }
        }
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        String[] signature = {String[].class.getName()};
        attempt(() -> server.invoke(commands, "threadPrint", new Object[] {new String[] {"-l"}}, signature).toString().contains("Beans.server"));
        attempt(() -> server.invoke(commands, "threadPrint", new Object[] {new String[] {"-wrong"}}, signature));
        attempt(() -> server.invoke(commands, "gcHeapDump", new Object[] {new String[] {"a.hprof"}}, signature));
    }

    public static void main(String[] args) throws Exception {
        memory();
        threads();
        flags();
        server();
    }
}
