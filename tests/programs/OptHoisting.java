// gc-stress: 50000

import java.lang.invoke.SwitchPoint;
import java.util.function.IntConsumer;
import support.Hot;

/** What looks the same in every turn of a loop, and must stay in it all the same. */
public class OptHoisting {
    static class Inner { int count = 1; }
    static class Holder { Inner inner = new Inner(); }
    static class Impostor { int bits = 0x7ffffff0; }
    static class Total { int sum; }

    static int readThroughCast(Object[] array) {
        if (array[0] == null) return 0;
        Total total = new Total();
        for (int turn = 0; turn < 20; turn++) total.sum += array instanceof Holder[] holders ? holders[0].inner.count : -1;
        return total.sum;
    }

    static void put(Object[] array, Object value) { array[0] = value; }

    static int readBack(Holder[][] rows, Object value, boolean isHolder) {
        if (value == null) return 0;
        int sum = 0;
        for (Holder[] row : rows) {
            if (isHolder) put(row, value);
            sum += isHolder ? row[0].inner.count : -1;
            if (!isHolder) continue;
            put(row, value);
            sum += row[0].inner.count;
        }
        return sum;
    }

    static class Base { int weight() { return 1; } }
    static class Late extends Base { int weight() { return 1000; } }

    static Base fixed = new Base(), current = new Base();
    static int swapAt = -1;
    static final IntConsumer[] HOOKS = {
        turn -> swap(turn), turn -> swap(turn), turn -> swap(turn), turn -> swap(turn),
        turn -> swap(turn), turn -> swap(turn), turn -> swap(turn), turn -> swap(turn),
    };

    static void swap(int turn) {
        try {
            if (turn == swapAt) current = (Base) Class.forName("OptHoisting$Late").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long weigh() {
        Base own = fixed;
        long sum = 0;
        for (int turn = 0; turn < 16; turn++) {
            sum += own.weight() + current.weight();
            HOOKS[turn & 7].accept(turn);
        }
        return sum;
    }

    static int lookUp(int index) {
        short[] table = {
            0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 5, 38, 73, 110, 149, 190, 233, 27, 74,
            123, 174, 227, 31, 88, 147, 208, 20, 85, 152, 221, 41, 114, 189, 15, 94, 175, 7, 92, 179, 17, 108, 201, 45,
            142, 241, 91, 194, 48, 155, 13, 124, 237, 101, 218, 86, 207, 79, 204, 80, 209, 89, 222, 106, 243,
        };
        return table[index % table.length]++;
    }

    static final SwitchPoint SWITCH = new SwitchPoint();

    public static void main(String[] args) throws Throwable {
        Object[] holders = new Holder[] {new Holder()}, impostors = new Impostor[] {new Impostor()};
        System.out.println("through a cast: " + Hot.warm(turn -> readThroughCast(turn % 4 == 0 ? impostors : holders)));
        Holder[][] rows = new Holder[10][1];
        System.out.println("read back: " + Hot.warm(turn -> readBack(rows, turn % 4 == 0 ? impostors[0] : holders[0], turn % 4 != 0)));
        System.out.println("literals: " + Hot.warm(OptHoisting::lookUp));

        Hot.warm(turn -> weigh());
        swapAt = 7;
        System.out.println("a subclass arrives: " + weigh());

        Thread watcher = new Thread(() -> { while (!SWITCH.hasBeenInvalidated()) {} });
        watcher.start();
        Thread.sleep(150);
        SwitchPoint.invalidateAll(new SwitchPoint[] {SWITCH});
        watcher.join();
        System.out.println("the switch was seen");
    }
}
