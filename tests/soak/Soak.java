import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;

/** Many threads churn classes, change their receivers and fill a heap that is mostly ballast. Every result is checked. */
public class Soak {
    static final int THREADS = 200;
    static final AtomicReferenceArray<Rule> RULES = new AtomicReferenceArray<>(16);
    static final Map<Integer, String> NAMES = new ConcurrentHashMap<>();
    static final long[][] ACCOUNTS = new long[8][1];
    static final AtomicLong LOADERS = new AtomicLong();
    static final List<Object> BALLAST = new ArrayList<>();

    public abstract static class Rule {
        public abstract int apply(int value);
    }

    /** Each loader defines its own. */
    public static class Plugin extends Rule {
        static int calls;
        final IntUnaryOperator triple = value -> 3 * value;

        public int apply(int value) {
            calls++;
            return triple.applyAsInt(value) + new int[] {1, value}[0];
        }
    }

    static class Loader extends ClassLoader {
        Rule define(byte[] bytes) throws ReflectiveOperationException {
            if (LOADERS.incrementAndGet() % 100 == 0) System.gc();
            return (Rule) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    record Pair(int left, Pair rest) {}

    static void require(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void applyRule(Rule rule, int turns) {
        long sum = 0;
        for (int value = 0; value < turns; value++) sum += rule.apply(value);
        require(sum == 3L * turns * (turns - 1) / 2 + turns, "a rule's sum");
    }

    static void allocate(int count) {
        Map<String, Pair> chains = new HashMap<>();
        for (int value = 0; value < count; value++) {
            String name = NAMES.computeIfAbsent(value % 7, key -> "chain " + key);
            chains.put(name, new Pair(value, chains.get(name)));
        }
        long sum = 0;
        for (Pair pair : chains.values()) for (; pair != null; pair = pair.rest()) sum += pair.left();
        require(sum == (long) count * (count - 1) / 2, "the chains' sum");
    }

    static void transfer(int from, int to) {
        synchronized (ACCOUNTS[Math.min(from, to)]) {
            synchronized (ACCOUNTS[Math.max(from, to)]) {
                ACCOUNTS[from][0]--;
                ACCOUNTS[to][0]++;
            }
        }
    }

    static int descend(int depth, int[] table, int index) {
        return depth == 0 ? table[index] : descend(depth - 1, table, index) + 1;
    }

    static void work(Random random, byte[] plugin) throws ReflectiveOperationException {
        int slot = random.nextInt(RULES.length()), size = 1 + random.nextInt(600);
        switch (random.nextInt(5)) {
            case 0 -> { if (size % 100 == 0) RULES.set(slot, new Loader().define(plugin)); }
            case 1 -> applyRule(RULES.get(slot), 10 * size);
            case 2 -> allocate(size);
            case 3 -> { for (int turn = 0; turn < size; turn++) transfer(turn % 8, slot % 8); }
            default -> {
                try {
                    require(descend(size % 50, new int[599], size) == size % 50, "a descent");
                } catch (ArrayIndexOutOfBoundsException e) {
                    require(size >= 599 && e.getStackTrace().length > size % 50, "a trace");
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        byte[] plugin;
        try (InputStream in = Soak.class.getResourceAsStream("Soak$Plugin.class")) { plugin = in.readAllBytes(); }
        for (int slot = 0; slot < RULES.length(); slot++) RULES.set(slot, new Loader().define(plugin));
        for (long bytes = Runtime.getRuntime().maxMemory() / 5 * 4; bytes > 0; bytes -= 1024) BALLAST.add(new byte[1008]);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        List<Thread> threads = new ArrayList<>();
        for (int seed = 0; seed < THREADS; seed++) {
            Random random = new Random(seed);
            threads.add(new Thread(() -> {
                try {
                    while (System.nanoTime() < end) work(random, plugin);
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        long total = 0;
        for (long[] account : ACCOUNTS) total += account[0];
        require(total == 0, "the accounts' total");
        System.out.println("passed, with " + LOADERS + " loaders");
    }
}
