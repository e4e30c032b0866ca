/** Times an operation once it is warm, and prints a line that {@code micro.py} reads. */
final class Measure {
    interface Rounds {
        /** Does the operation so many times, and returns a checksum. */
        long run(int count) throws Throwable;
    }

    private static final long NANOS = 1_500_000_000;

    /** Prints the time of the quickest batch, since other work on the machine can only add to it. */
    static void time(String name, int count, long checksum, Rounds rounds) throws Throwable {
        long best = Long.MAX_VALUE;
        for (long start = System.nanoTime(), before = start; before - start < NANOS; before = System.nanoTime()) {
            long result = rounds.run(count);
            best = Math.min(best, System.nanoTime() - before);
            if (result != checksum) throw new AssertionError(name + " gives " + result + ", not " + checksum);
        }
        report(name, (double) best / count, "ns");
    }

    static void report(String name, double value, String unit) {
        System.out.println(name + "\t" + value + "\t" + unit);
    }
}
