// gc-stress: 5000

import static support.Hot.*;
import static support.Report.*;

import java.util.concurrent.atomic.*;

/** Atomic additions and exchanges give what was there, and volatile stores in a row still come before a later load. */
public class OptExchanges {
    static final AtomicInteger narrow = new AtomicInteger(Integer.MAX_VALUE - 1000);
    static final AtomicLong wide = new AtomicLong(-1);
    static final AtomicReferenceArray<int[]> boxes = new AtomicReferenceArray<>(1000);
    static volatile boolean firstWants, secondWants;
    static volatile int yielder;
    static int guarded;

    static int numbers(int n) {
        long sum = narrow.getAndAdd(n - 7);
        sum += narrow.getAndSet(narrow.get() ^ -n) >> 3;
        sum += wide.getAndAdd((long) n << 30) >> 20;
        sum += wide.getAndSet(wide.get() * 3 + n) >> 33;
        return Long.hashCode(sum);
    }

    /** The array is old, and has the only reference to each box. */
    static int references(int n) {
        int[] before = boxes.getAndSet(n * 131 % 1000, n % 9 == 0 ? null : new int[] {n});
        return before == null ? -1 : before[0];
    }

    /** Peterson's lock. */
    static int first(int n) {
        firstWants = true;
        yielder = 1;
        while (secondWants && yielder == 1) Thread.yield();
        guarded++;
        firstWants = false;
        return 0;
    }

    static int second(int n) {
        secondWants = true;
        yielder = 2;
        while (firstWants && yielder == 2) Thread.yield();
        guarded++;
        secondWants = false;
        return 0;
    }

    public static void main(String[] args) throws Throwable {
        show("numbers", warm(n -> numbers(n)), narrow, wide);
        System.gc();
        show("references", warm(n -> references(n)));
        Thread other = start(() -> warm(n -> second(n)));
        warm(n -> first(n));
        other.join();
        show("guarded", guarded);
    }
}
