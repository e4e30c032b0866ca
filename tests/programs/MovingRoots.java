// gc-stress: 1

/** Every kind of root keeps its object while every allocation collects. */
public class MovingRoots {
    static final class Node {
        final int value;
        Node next;
        Node(int value, Node next) { this.value = value; this.next = next; }
    }

    static final class Carrier extends Exception {
        final Node payload;
        Carrier(Node payload) { super(null, null, false, false); this.payload = payload; }
    }

    static Node inStatic;

    static int sum(Node node) { return node == null ? 0 : node.value + sum(node.next); }

    static Node build(int depth) {
        Node before = new Node(depth, null);
        if (depth > 0) before.next = build(depth - 1);
        return new Node(1, before);
    }

    static long manyArguments(Node a, long b, Node c, double d, Node e, int f, Node g, Node h, float i, Node j) {
        Node fresh = new Node(f, a);
        return sum(fresh) + b + c.value + (long) d + e.value + g.value + h.value + (long) i + j.value;
    }

    static int liveOnlyInHandler(int value) {
        Node kept = new Node(value, null);
        try {
            throw new Carrier(new Node(2, new Node(3, null)));
        } catch (Carrier carrier) {
            return sum(new Node(0, kept)) + sum(carrier.payload);
        }
    }

    /** One slot is a number that looks like an address on one path and a reference on the other. */
    static long reusedSlot(boolean number) {
        if (number) {
            long slot = 0x0000_1000_0000_1008L;
            return new Node(1, null).value + slot;
        }
        Node slot = new Node(5, null);
        return new Node(1, null).value + slot.value;
    }

    public static void main(String[] args) {
        Node[] old = new Node[12];
        long total = 0;
        for (int i = 0; i < old.length; i++) {
            inStatic = new Node(i, inStatic);
            old[i] = build(2);
            Node lock = new Node(i, null);
            synchronized (lock) {
                total += manyArguments(new Node(1, null), 2, new Node(3, null), 4, new Node(5, null), 6, lock,
                        new Node(8, null), 9, new Node(10, null));
            }
            total += liveOnlyInHandler(i) + reusedSlot(i % 2 == 0);
            Node[][] grid = new Node[2][2];
            grid[1][1] = new Node(i, null);
            total += grid.clone()[1].clone()[1].value;
        }
        for (Node node : old) total += sum(node);
        System.out.println(total);
        System.out.println(sum(inStatic));
    }
}
