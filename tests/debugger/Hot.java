/** Spins in a loop with a small callee, until a debugger lets it go. */
public class Hot {
    static volatile boolean isDone;

    static int scale(int value, int factor) {
        int product = value * factor;
        return product + 1;
    }

    static int spin(int turns, String label) {
        double unread = 2.5;
        int sum = 0;
        for (int turn = 0; turn != turns && !isDone; turn++) {
            sum += scale(7, 3);
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 20_000; round++) {
            spin(20, "warming");
        }
        System.out.println("warm");
        while (!isDone) {
            spin(-1, "spinning");
        }
        System.out.println("done " + scale(2, 5));
    }
}
