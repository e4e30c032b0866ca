import static support.Report.*;

/** The process waits for user threads, also those started late, and not for daemons. */
public class DaemonsAtExit {
    static volatile Object garbage;

    public static void main(String[] args) {
        Thread daemon = new Thread(() -> { while (true) { garbage = new int[8]; Thread.yield(); } });
        daemon.setDaemon(true);
        daemon.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook sees the daemon", daemon.isAlive())));
        Thread main = Thread.currentThread();
        start(() -> {
            main.join();
            Thread parent = Thread.currentThread();
            start(() -> { parent.join(); show("grandchild", "ran"); });
        });
        show("main", "returns");
    }
}
