// since: 21
// options: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
import static support.Report.*;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** There are only two carriers, so a test in which a thread stays on its carrier while it waits never ends. */
public class VirtualThreads {
    static final ThreadLocal<Integer> NUMBER = new ThreadLocal<>();

    interface Numbered { void run(int number) throws Throwable; }

    static Thread virtual(Action action) {
        return Thread.ofVirtual().start(() -> {
            Throwable thrown = thrownBy(action);
            if (thrown != null) thrown.printStackTrace(System.out);
        });
    }

    static void together(int count, Numbered action) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = i;
            threads.add(virtual(() -> action.run(number)));
        }
        for (Thread thread : threads) thread.join();
    }

    /** Keeps values of every kind alive across yields, on the way down and on the way up. */
    static long descend(int depth, long a, double b, float c, int[] cell, String text) {
        long x = a * 31 + depth, y = a ^ 0x5555_0000_ffffL, z = x - y;
        if (depth % 7 == 0) Thread.yield();
        long below = depth == 0 ? cell[0] : descend(depth - 1, x, b * 1.5, c + 1, new int[] {depth}, text);
        if (depth % 11 == 3) Thread.yield();
        return below * 17 + x + y + z + (long) b + (long) c + cell[0] + text.length();
    }

    static int throwFrom(int depth, int catcher, int[] unwound) {
        long kept = depth * 3L + catcher;
        try {
            if (depth > 0) return throwFrom(depth - 1, catcher, unwound) + 1;
            Thread.yield();
            throw new IllegalStateException();
        } catch (IllegalStateException thrown) {
            if (depth != catcher) throw thrown;
            return (int) kept;
        } finally {
            unwound[0]++;
            if (depth % 16 == 5) Thread.yield();
        }
    }

    static void frames() throws Throwable {
        AtomicLong sum = new AtomicLong();
        together(12, number -> {
            Thread self = Thread.currentThread();
            NUMBER.set(number);
            for (int round = 0; round < 60; round++) {
                int[] unwound = {0};
                sum.addAndGet(descend(round + number, number, 0.5, round, new int[] {round}, "t" + number));
                sum.addAndGet(throwFrom(round, round * number % (round + 1), unwound) * 1000L + unwound[0]);
                if (Thread.currentThread() != self || NUMBER.get() != number) show("another thread", number);
            }
        });
        show("frames", sum.get());
        virtual(() -> show("deep", descend(2000, 1, 0, 0, new int[1], ""))).join();
        virtual(() -> failsWith("overflow", VirtualThreads::overflow)).join();
    }

    static void overflow() {
        overflow();
        overflow();
    }

    public static void meet(CountDownLatch all) throws InterruptedException {
        all.countDown();
        all.await();
    }

    public static final class Meeting {
        public Meeting(CountDownLatch all) throws InterruptedException {
            meet(all);
        }
    }

    interface Way { void meet(CountDownLatch all) throws Throwable; }

    static void unmountsThrough(String label, Way way) throws InterruptedException {
        CountDownLatch all = new CountDownLatch(5);
        together(5, number -> way.meet(all));
        show("unmounts", label);
    }

    @SuppressWarnings("removal")
    static void indirectCalls() throws Throwable {
        unmountsThrough("reflection", all -> VirtualThreads.class.getMethod("meet", CountDownLatch.class).invoke(null, all));
        unmountsThrough("constructor", all -> Meeting.class.getConstructor(CountDownLatch.class).newInstance(all));
        unmountsThrough("privileged", all -> java.security.AccessController.doPrivileged((java.security.PrivilegedExceptionAction<?>) () -> {
            meet(all);
            return null;
        }));
        MethodType type = MethodType.methodType(void.class, CountDownLatch.class);
        unmountsThrough("handle", all -> MethodHandles.lookup().findStatic(VirtualThreads.class, "meet", type).invokeWithArguments(all));
        unmountsThrough("proxy", (Way) Proxy.newProxyInstance(Way.class.getClassLoader(), new Class<?>[] {Way.class}, (proxy, method, arguments) -> {
            meet((CountDownLatch) arguments[0]);
            return null;
        }));
    }

    static void handOver() throws Throwable {
        SynchronousQueue<long[]> queue = new SynchronousQueue<>();
        Thread producer = virtual(() -> {
            for (int i = 1; i <= 3000; i++) queue.put(new long[] {i});
        });
        virtual(() -> {
            long sum = 0;
            for (int i = 0; i < 3000; i++) sum += queue.take()[0];
            show("handed over", sum);
        }).join();
        producer.join();
    }

    static void sockets() throws Throwable {
        AtomicLong sum = new AtomicLong();
        CountDownLatch connected = new CountDownLatch(8);
        try (ServerSocket server = new ServerSocket(0, 16, InetAddress.getLoopbackAddress())) {
            together(16, number -> {
                try (Socket socket = number < 8 ? server.accept() : new Socket(server.getInetAddress(), server.getLocalPort())) {
                    InputStream in = socket.getInputStream();
                    if (number < 8) {
                        socket.getOutputStream().write(in.read() * 2);
                    } else {
                        meet(connected);
                        socket.getOutputStream().write(number);
                        sum.addAndGet(in.read());
                    }
                }
            });
        }
        show("sockets", sum.get());
    }

    static List<String> own(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(frame -> frame.getClassName().equals("VirtualThreads")).map(StackTraceElement::getMethodName)
                .filter(name -> !name.contains("lambda")).toList();
    }

    static void nest(int depth, Action action) throws Throwable {
        if (depth == 0) action.run(); else nest(depth - 1, action);
    }

    static volatile boolean spins;

    static void spin() {
        spins = true;
        while (spins) Thread.onSpinWait();
    }

    static void traces() throws Throwable {
        Thread parked = virtual(() -> nest(2, () -> fails("sleep", () -> Thread.sleep(1_000_000))));
        awaitState(parked, Thread.State.TIMED_WAITING);
        show("parked", own(parked.getStackTrace()));
        parked.interrupt();
        parked.join();
        show("ended", parked.getState(), parked.getStackTrace().length);

        // After a yield most of these frames are still frozen.
        Thread running = virtual(() -> nest(200, () -> {
            Thread.yield();
            StackTraceElement[] trace = new Throwable().getStackTrace();
            show("own", own(trace).size(), trace[trace.length - 1].getClassName());
            long walked = StackWalker.getInstance().walk(frames -> frames.filter(frame -> frame.getMethodName().equals("nest")).count());
            show("walked", walked);
            spin();
        }));
        while (!spins) Thread.sleep(1);
        show("running", own(running.getStackTrace()).size());
        for (StackTraceElement[] trace : Thread.getAllStackTraces().values()) {
            if (own(trace).contains("spin")) show("a carrier shows its virtual thread's frames");
        }
        spins = false;
        running.join();
    }

    static final class Initialised {
        static {
            LockSupport.parkNanos(2_000_000);
            Thread.yield();
        }

        static void use() {}
    }

    public static void main(String[] args) throws Throwable {
        virtual(() -> show("kind", Thread.currentThread().isVirtual(), Thread.currentThread().getClass().getName())).join();
        frames();
        indirectCalls();
        handOver();
        sockets();
        traces();
        together(4, number -> Initialised.use());
        CountDownLatch all = new CountDownLatch(2000);
        together(2000, number -> meet(all));
        show("done");
    }
}
