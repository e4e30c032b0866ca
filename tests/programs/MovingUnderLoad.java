// options: -Xmx48m
// gc-stress: 5000

import static support.Report.*;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Objects move while proxies, reflection and monitors are in the middle of using them. */
public class MovingUnderLoad {
    interface Wide { String join(String a, int b, String c, long d, String e, double f, String g, String h, String i, String j); }

    @Retention(RetentionPolicy.RUNTIME) @interface Tag { String name(); Class<?>[] types(); }

    static void tagged(@Tag(name = "tagged", types = {Wide.class, int[].class}) int any) {}

    static Object garbage;

    static void churn() {
        for (int count = 0; count < 6000; count++) garbage = new byte[1000];
    }

    static String fresh(int number) { return "s" + number; }

    static void proxyArguments() {
        Wide wide = (Wide) Proxy.newProxyInstance(Wide.class.getClassLoader(), new Class<?>[] {Wide.class}, (proxy, method, arguments) -> {
            churn();
            System.gc();
            return java.util.Arrays.toString(arguments);
        });
        show("a proxy's arguments", wide.join(fresh(1), 2, fresh(3), 4, fresh(5), 6, fresh(7), fresh(8), fresh(9), fresh(10)));
    }

    static void annotations() throws Throwable {
        AtomicBoolean isDone = new AtomicBoolean();
        AtomicInteger wrong = new AtomicInteger();
        Thread collector = start(() -> { while (!isDone.get()) { System.gc(); Thread.sleep(1); } });
        inParallel(3, () -> {
            for (int round = 0; round < 200; round++) {
                // Those of parameters are not cached, but read anew each time.
                Tag tag = (Tag) MovingUnderLoad.class.getDeclaredMethod("tagged", int.class).getParameterAnnotations()[0][0];
                if (!tag.name().equals("tagged") || tag.types()[1] != int[].class) wrong.incrementAndGet();
            }
        });
        isDone.set(true);
        collector.join();
        show("annotations", wrong);
    }

    /** Each array is too large to be young, and dies with a pointer to an object that is. */
    static void deadLargeObjects() {
        long sum = 0;
        for (int round = 0; round < 8; round++) {
            Object[] large = new Object[600_000];
            String kept = fresh(round);
            large[round] = kept;
            large[500_000] = new int[round];
            large = null;
            churn();
            sum += kept.hashCode();
        }
        show("dead large objects", sum);
    }

    static void manyMonitors() throws Throwable {
        Object[] objects = new Object[1000];
        int[] hashes = new int[objects.length], entries = new int[objects.length];
        for (int at = 0; at < objects.length; at++) hashes[at] = (objects[at] = new Object()).hashCode();
        AtomicInteger changed = new AtomicInteger();
        inParallel(3, () -> {
            for (int round = 0; round < 5; round++) {
                for (int at = 0; at < objects.length; at++) {
                    synchronized (objects[at]) {
                        entries[at]++;
                        if (at == 500) System.gc();
                        if (objects[at].hashCode() != hashes[at]) changed.incrementAndGet();
                    }
                }
            }
        });
        System.gc();
        for (int at = 0; at < objects.length; at++) if (objects[at].hashCode() != hashes[at] || entries[at] != 15) changed.incrementAndGet();
        show("many monitors", changed);
    }

    public static void main(String[] args) throws Throwable {
        proxyArguments();
        annotations();
        deadLargeObjects();
        manyMonitors();
    }
}
