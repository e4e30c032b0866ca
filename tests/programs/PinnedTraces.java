// since: 21
// until: 21
// options: -Djdk.tracePinnedThreads=short
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.locks.LockSupport;

/** The JDK names the frames that keep a virtual thread on its carrier. */
public class PinnedTraces {
    static final Object FIRST = new Object(), SECOND = new Object();

    static synchronized void outer() {
        between();
    }

    static void between() {
        inner();
    }

    static void inner() {
        synchronized (FIRST) {
            synchronized (SECOND) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        PrintStream out = System.out;
        ByteArrayOutputStream trace = new ByteArrayOutputStream();
        System.setOut(new PrintStream(trace));
        Thread.startVirtualThread(PinnedTraces::outer).join();
        trace.toString().lines().forEach(line -> out.println(line.replaceAll(".* reason:|\\(.*\\)", "")));
    }
}
