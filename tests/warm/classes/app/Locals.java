import java.lang.ref.WeakReference;

/** Dead variables hold their objects through a loop that HotSpot interprets, and let go in one that it compiles. */
public class Locals {
    static WeakReference<Object> watched;
    static int lost;

    static class Node { Node next; }

    static Object watch() {
        Object object = new Object();
        watched = new WeakReference<>(object);
        return object;
    }

    static void check(int turn) {
        if (turn % 10_000 != 9999) return;
        System.gc();
        if (watched.get() == null) lost++;
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 50_000; turn++) {
            Object held = watch();
            check(turn);
        }
        Node first = new Node(), last = first;
        for (int turn = 0; turn < Integer.parseInt(args[0]); turn++) last = last.next = new Node();
        System.out.println(lost);
    }
}
