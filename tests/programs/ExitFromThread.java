// exit: 42

import static support.Report.*;

/** System.exit runs hooks but no finally block, and does not wait for busy or blocked threads. */
public class ExitFromThread {
    static volatile long spins;

    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook", "ran")));
        start(() -> { while (true) spins++; });
        start(() -> Thread.sleep(Long.MAX_VALUE));
        try {
            start(() -> System.exit(256 + 42)).join();
        } finally {
            show("finally", "must not run");
        }
    }
}
