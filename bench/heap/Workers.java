import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A pool of threads whose tasks build and drop small trees and strings, and keep a few for a while. */
public final class Workers {
    private static final int TASKS_AT_ONCE = 256;

    record Node(Node left, Node right, String label) {
        long weight() { return label.length() + (left == null ? 0 : left.weight() + right.weight()); }
    }

    static Node tree(int depth, Rng rng) {
        if (depth == 0) return new Node(null, null, rng.word());
        return new Node(tree(depth - 1, rng), tree(depth - 1, rng), "n" + depth);
    }

    /** The arguments are the numbers of threads and of tasks. */
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(args[0]));
        int tasks = Integer.parseInt(args[1]);
        Node[] recent = new Node[1024];
        Tally tally = new Tally();
        long longest = 0;
        for (int first = 0; first < tasks; first += TASKS_AT_ONCE) {
            long started = System.nanoTime();
            List<Future<Long>> results = new ArrayList<>();
            for (int task = first; task < first + TASKS_AT_ONCE; task++) {
                int seed = task;
                results.add(pool.submit(() -> {
                    Rng rng = new Rng(seed);
                    recent[seed % recent.length] = tree(4, rng);
                    return tree(9, rng).weight();
                }));
            }
            for (Future<Long> result : results) tally.add(result.get());
            longest = Math.max(longest, System.nanoTime() - started);
        }
        pool.shutdown();
        for (Node node : recent) tally.add(node == null ? 0 : node.weight());
        tally.print();
        System.out.println("longest wait " + longest / 1e6);
    }
}
