// forms: class
import java.util.*;
import java.util.function.Function;
import support.Report;

/** What a NullPointerException says of the instruction that raised it, and of where the null came from. */
public class NullPointerMessages {
    static class Node {
        Node next;
        Node[] children;
        long weight;

        Node parent(String name, Object[] path, int depth) {
            return null;
        }

        void ofThis() {
            next.weight = 1;
        }

        synchronized void locked(Node other) {
            other.next = this;
        }
    }

    static Node root;
    static int[] positions = {0};

    static void show(Report.Action action) throws Throwable {
        Report.repeat(() -> Report.show("message", ((NullPointerException) Report.thrownBy(action)).getMessage()));
    }

    static void ofParameter(long first, Node node) {
        node.ofThis();
    }

    static void ofOverwrittenParameter(Node node) {
        node = node.next;
        node.ofThis();
    }

    static Node ring() {
        Node node = new Node();
        node.children = new Node[] {node, null};
        return node;
    }

    public static void main(String[] args) throws Throwable {
        show(() -> root.next = null);
        show(() -> ring().next.next.weight++);
        show(() -> ring().ofThis());
        show(() -> ring().locked(null));
        show(() -> ofParameter(1, null));
        show(() -> ofOverwrittenParameter(ring()));
        show(() -> ring().parent("", null, 0).parent("", null, 1));
        show(() -> ring().children[1].ofThis());
        show(() -> ring().children[positions[0]].children[0].children[0].children[1].ofThis());
        show(() -> ring().children[positions.length].ofThis());
        show(() -> ring().next.parent(args.length > 0 ? "a" : "b", null, 0));
        show(() -> (args.length > 0 ? ring() : root).ofThis());
        show(() -> ((String) new HashMap<>().get("key")).length());
        show(() -> {
            int index = 1;
            Node[] nodes = new Node[2];
            nodes[index].weight = 2;
        });
        show(() -> {
            boolean[] flags = null;
            flags[0] = true;
        });
        show(() -> {
            float[][] rows = new float[1][];
            System.out.println(rows[0][0]);
        });
        show(() -> System.out.println(new Node().children.length));
        show(() -> {
            throw null;
        });
        show(() -> {
            synchronized (root) {
                System.out.println("locked");
            }
        });
        show(() -> {
            int unboxed = Collections.<Integer>singletonList(null).get(0);
        });
        show(() -> new StringBuilder((String) null));

        show(() -> {
            throw new NullPointerException();
        });
        show(() -> Objects.requireNonNull(null));
        show(() -> System.arraycopy(null, 0, args, 0, 0));
        Function<String, Integer> length = String::length;
        show(() -> length.apply(null));
    }
}
