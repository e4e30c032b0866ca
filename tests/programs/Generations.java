// options: -Xmx48m
// gc-stress: 20000

import static support.Report.*;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Every way of storing a young object into an old one is seen by a minor collection. */
public class Generations {
    static final int SLOTS = 40_000;

    static final class Cell implements Cloneable {
        final int value;
        Object link;
        Cell(int value) { this.value = value; }
        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    static Object garbage;

    static void churn() {
        for (int i = 0; i < 12_000; i++) garbage = new byte[1000];
    }

    static long sum(Object[] cells) {
        long sum = 0;
        for (Object cell : cells) if (cell != null) sum += ((Cell) cell).value;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Object[] stored = new Object[SLOTS], copied = new Object[SLOTS], filled = new Object[SLOTS];
        AtomicReferenceArray<Cell> swapped = new AtomicReferenceArray<>(SLOTS);
        Cell holder = new Cell(0), reflected = new Cell(0);
        System.gc();
        for (int round = 1; round <= 5; round++) {
            for (int i = round; i < SLOTS; i += 997) {
                stored[i] = new Cell(i);
                System.arraycopy(new Cell[] {new Cell(round), new Cell(i)}, 0, copied, i, 2);
                swapped.compareAndSet(i, null, new Cell(i + round));
            }
            Arrays.fill(filled, round * 100, round * 5000, new Cell(round));
            holder.link = new Cell(round);
            Cell.class.getDeclaredField("link").set(reflected, new Cell(-round));
            Object[] largeClone = stored.clone(), largeCopy = Arrays.copyOf(copied, SLOTS * 10);
            Cell clone = holder.copy();
            churn();
            long swappedSum = 0;
            for (int i = 0; i < SLOTS; i++) if (swapped.get(i) != null) swappedSum += swapped.get(i).value;
            show("round " + round, sum(stored), sum(copied), sum(filled), sum(largeClone), sum(largeCopy), swappedSum,
                    ((Cell) holder.link).value, ((Cell) reflected.link).value, clone.link == holder.link);
        }
        Cell list = null;
        for (int i = 0; i < 300_000; i++) { Cell head = new Cell(i); head.link = list; list = head; }
        System.gc();
        int length = 0;
        for (; list != null; list = (Cell) list.link) length++;
        show("a long list", length);
    }
}
