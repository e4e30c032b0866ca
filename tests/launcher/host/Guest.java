import java.util.stream.IntStream;

/** What host.c calls. */
public class Guest {
    static volatile long turns;

    static void describe() {
        for (String key : new String[] {"java.vm.name", "java.home", "sun.java.command", "sun.java.launcher"}) {
            System.out.println(System.getProperty(key));
        }
    }

    static void work() {
        long sum = IntStream.range(0, 200_000).mapToObj(Integer::toString).mapToLong(String::length).sum();
        System.gc();
        System.out.println(Thread.currentThread().getName() + ": " + sum + " " + System.getProperty("given"));
    }

    static void exit() {
        System.exit(9);
    }

    /** The VM's end waits for the first thread and for the hook, but not for the daemon. */
    static void linger() {
        long end = System.nanoTime() + 200_000_000;
        new Thread(() -> {
            while (System.nanoTime() < end) Thread.yield();
            System.out.println("the last thread");
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the shutdown hook")));
        Thread daemon = new Thread(() -> {
            while (true) turns++;
        });
        daemon.setDaemon(true);
        daemon.start();
    }
}
