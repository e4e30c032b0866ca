package support;

/** Gets code optimised before a test changes what it does. */
public final class Hot {
    public static final int TURNS = 12_000;

    public interface Step { long run(int turn) throws Throwable; }

    /** Runs the step many times, with pauses in which a background compiler can finish, and sums what it returns. */
    public static long warm(Step step) throws Throwable {
        long sum = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            sum = sum * 31 + step.run(turn);
            if (turn % 3000 == 2999) Thread.sleep(4);
        }
        return sum;
    }
}
