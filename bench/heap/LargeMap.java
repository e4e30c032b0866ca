import java.util.HashMap;
import java.util.Map;

/** A map of records that are replaced at random. Five million take about a gigabyte. */
public final class LargeMap {
    private static final int BATCH = 64;

    record Item(long id, String name, long[] history) {}

    static Item item(long id, Rng rng) {
        long[] history = new long[4 + rng.below(8)];
        history[0] = rng.nextLong();
        return new Item(id, "item-" + id, history);
    }

    /** The arguments are the numbers of records and of replacements. */
    public static void main(String[] args) {
        int size = Integer.parseInt(args[0]), replacements = Integer.parseInt(args[1]);
        Rng rng = new Rng(7);
        Map<Long, Item> map = new HashMap<>();
        for (long id = 0; id < size; id++) map.put(id, item(id, rng));

        Tally tally = new Tally();
        long longest = 0, before = System.nanoTime();
        for (int done = 0; done < replacements; done += BATCH) {
            for (int i = 0; i < BATCH; i++) {
                long id = rng.below(size);
                Item old = map.put(id, item(id, rng));
                Tally.require(old.id() == id, "a record is under its own key");
                tally.add(old.history()[0] + old.name().length());
            }
            long now = System.nanoTime();
            longest = Math.max(longest, now - before);
            before = now;
        }
        tally.print();
        System.out.println("longest wait " + longest / 1e6);
    }
}
