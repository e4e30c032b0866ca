// since: 21
// forms: class
// options: -XX:+UnlockDiagnosticVMOptions -XX:+ShowCarrierFrames
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.ForkJoinWorkerThread;

/** How a carrier shows in the thread bean, and in its virtual thread's stack traces. */
public class Carriers {
    public static void main(String[] args) throws Exception {
        Thread.ofVirtual().name("carried").start(() -> {
            // Its frames are frozen and thawed.
            Thread.yield();
            System.out.println(Arrays.stream(new Throwable().getStackTrace()).anyMatch(it -> it.getClassName().equals(ForkJoinWorkerThread.class.getName())));
            Thread self = Thread.currentThread();
            for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
                if (info.getLockOwnerId() != self.threadId()) continue;
                System.out.println(info.getThreadState() + " on " + info.getLockInfo().getClassName() + " owned by " + info.getLockOwnerName());
                System.out.println(info.getLockInfo().getIdentityHashCode() == System.identityHashCode(self));
                System.out.println(Arrays.stream(info.getStackTrace()).anyMatch(it -> it.getClassName().equals("Carriers")));
            }
        }).join();
    }
}
