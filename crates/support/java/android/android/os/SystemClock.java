package android.os;

/** The host's monotonic clock, which counts from its boot. */
public final class SystemClock {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private SystemClock() {}

    public static long uptimeNanos() {
        return System.nanoTime();
    }

    public static long uptimeMillis() {
        return uptimeNanos() / NANOS_PER_MILLI;
    }

    public static long elapsedRealtimeNanos() {
        return uptimeNanos();
    }

    public static long elapsedRealtime() {
        return uptimeMillis();
    }

    public static long currentThreadTimeMillis() {
        return java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / NANOS_PER_MILLI;
    }

    /** Only a privileged app may set the clock. */
    public static boolean setCurrentTimeMillis(long millis) {
        return false;
    }

    /** An interrupt does not shorten the sleep, and is kept for later. */
    public static void sleep(long millis) {
        boolean wasInterrupted = false;
        long start = uptimeMillis();
        for (long left = millis; left > 0; left = millis - (uptimeMillis() - start)) {
            try {
                Thread.sleep(left);
            } catch (InterruptedException interrupt) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) Thread.currentThread().interrupt();
    }
}
