// gc-stress: 5000

import static support.Report.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** java.util.concurrent, which stands on Unsafe, VarHandle and park. */
public class Concurrency {
    volatile int updated;
    int guarded, written;

    static final class Fibonacci extends RecursiveTask<Integer> {
        final int n;
        Fibonacci(int n) { this.n = n; }
        @Override protected Integer compute() {
            if (n < 2) return n;
            ForkJoinTask<Integer> other = new Fibonacci(n - 1).fork();
            return new Fibonacci(n - 2).compute() + other.join();
        }
    }

    public static void main(String[] args) throws Exception {
        Concurrency state = new Concurrency();
        var updater = AtomicIntegerFieldUpdater.newUpdater(Concurrency.class, "updated");
        var map = new ConcurrentHashMap<Integer, Integer>();
        var sorted = new ConcurrentSkipListSet<Integer>();
        var queue = new ConcurrentLinkedQueue<Integer>();
        var adder = new LongAdder();
        var atomic = new AtomicLong();
        var boxed = new AtomicReference<>(0);
        Lock lock = new ReentrantLock(), writeLock = new ReentrantReadWriteLock().writeLock();
        Phaser phaser = new Phaser(4);
        inParallel(4, () -> {
            for (int i = 0; i < 4000; i++) {
                map.merge(i % 500, 1, Integer::sum);
                sorted.add(i * 7 % 1000);
                queue.add(i);
                adder.add(i);
                atomic.addAndGet(1L << 32);
                boxed.updateAndGet(n -> n + 1);
                updater.incrementAndGet(state);
                lock.lock();
                try { state.guarded++; } finally { lock.unlock(); }
                writeLock.lock();
                try { state.written++; } finally { writeLock.unlock(); }
                if (i % 1000 == 0) phaser.arriveAndAwaitAdvance();
            }
        });
        show("collections", map.size(), new HashSet<>(map.values()), sorted.size(), sorted.last(), queue.size());
        show("counters", adder, atomic, boxed, state.updated, state.guarded, state.written, phaser.getPhase());

        ScheduledExecutorService pool = Executors.newScheduledThreadPool(3);
        List<Callable<Integer>> tasks = IntStream.range(0, 50).<Callable<Integer>>mapToObj(n -> () -> n * n).toList();
        int sum = 0;
        for (Future<Integer> future : pool.invokeAll(tasks)) sum += future.get();
        show("pool", sum, pool.schedule(() -> "later", 5, TimeUnit.MILLISECONDS).get());
        attempt("failed task", () -> pool.submit(() -> { throw new IllegalStateException("inside"); }).get());
        Future<?> stuck = pool.submit(() -> { new Semaphore(0).acquire(); return null; });
        failsWith("timeout", () -> stuck.get(5, TimeUnit.MILLISECONDS));
        show("cancel", stuck.cancel(true));
        SynchronousQueue<String> handOff = new SynchronousQueue<>();
        Exchanger<String> exchanger = new Exchanger<>();
        pool.submit(() -> exchanger.exchange(handOff.take() + " and back"));
        handOff.put("there");
        show("hand-off", exchanger.exchange(""));
        show("futures", CompletableFuture.supplyAsync(() -> 6, pool).thenCombine(CompletableFuture.supplyAsync(() -> 7),
                (a, b) -> a * b).thenApplyAsync(n -> n / (n - 42)).exceptionally(e -> -1).get());
        pool.shutdown();
        show("shut down", pool.awaitTermination(1, TimeUnit.MINUTES));
        show("fork and join", new ForkJoinPool(3).invoke(new Fibonacci(18)));
        show("parallel stream", new TreeMap<>(IntStream.range(0, 10_000).parallel().boxed()
                .collect(Collectors.groupingByConcurrent(n -> n % 3, Collectors.counting()))));
    }
}
