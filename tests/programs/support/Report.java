package support;

import java.util.Arrays;

/** How test programs print. It uses no invokedynamic, so that small programs stay small. */
public final class Report {
    private static final int ROUNDS = 25;
    private static StringBuilder round;

    public interface Action { void run() throws Throwable; }

    public interface Query { Object get() throws Throwable; }

    public static void show(String label, Object... values) {
        String text = Arrays.deepToString(values);
        String line = label + ": " + text.substring(1, text.length() - 1);
        if (round == null) System.out.println(line); else round.append(line).append('\n');
    }

    /** Shows the query's value, or what it throws, with messages. */
    public static void attempt(String label, Query query) {
        try {
            show(label, query.get());
        } catch (Throwable thrown) {
            show(label, describe(thrown));
        }
    }

    /** Shows what the action throws, with messages. */
    public static void fails(String label, Action action) {
        Throwable thrown = thrownBy(action);
        show(label, thrown == null ? "nothing thrown" : describe(thrown));
    }

    /** Shows only the class of what the action throws, where the message is not part of the contract. */
    public static void failsWith(String label, Action action) {
        Throwable thrown = thrownBy(action);
        show(label, thrown == null ? "nothing thrown" : thrown.getClass().getName());
    }

    public static Throwable thrownBy(Action action) {
        try {
            action.run();
            return null;
        } catch (Throwable thrown) {
            return thrown;
        }
    }

    public static String describe(Throwable thrown) {
        String text = thrown instanceof NullPointerException ? thrown.getClass().getName() : thrown.toString();
        return thrown.getCause() == null ? text : text + " <- " + describe(thrown.getCause());
    }

    /** Runs the action often enough for an eager JIT to compile it, and prints a round only if it differs from the last. */
    public static void repeat(Action action) throws Throwable {
        String last = null;
        for (int i = 0; i < ROUNDS; i++) {
            round = new StringBuilder();
            try {
                action.run();
            } finally {
                String text = round.toString();
                round = null;
                if (!text.equals(last)) System.out.print(last == null ? text : "ROUND " + i + " DIFFERS\n" + text);
                last = text;
            }
        }
    }

    /** Starts a thread whose failure shows in the output. */
    public static Thread start(Action action) {
        Thread thread = new Thread() {
            @Override public void run() {
                Throwable thrown = thrownBy(action);
                if (thrown != null) thrown.printStackTrace(System.out);
            }
        };
        thread.start();
        return thread;
    }

    public static void inParallel(int count, Action action) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = start(action);
        for (Thread thread : threads) thread.join();
    }

    public static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }
}
