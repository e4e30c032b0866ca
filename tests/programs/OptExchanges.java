import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** {@code compareAndExchange} gives what was there, whether it succeeds or not. */
public class OptExchanges {
    static final AtomicInteger SMALL = new AtomicInteger(-1);
    static final AtomicLong LARGE = new AtomicLong(-1);
    static final AtomicReference<int[]> HELD = new AtomicReference<>(new int[] {0});

    static long turn(int number) {
        boolean fails = number % 3 == 0;
        long sum = SMALL.compareAndExchange(fails ? 7 : SMALL.get(), -number);
        sum += LARGE.compareAndExchange(fails ? LARGE.get() ^ 1L << 40 : LARGE.get(), (long) number << 33);
        int[] found = HELD.compareAndExchange(fails ? null : HELD.get(), new int[] {number});
        return sum + new int[number % 50].length + found[0];
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int number = 0; number < 20_000; number++) {
            sum = sum * 31 + turn(number);
            Thread.onSpinWait();
        }
        System.out.println(sum + " " + SMALL + " " + LARGE + " " + HELD.get()[0]);
    }
}
