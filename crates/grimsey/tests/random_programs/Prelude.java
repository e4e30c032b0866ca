interface Op {
    int apply(int x);

    default int twice(int x) {
        return apply(apply(x));
    }
}

class Node implements Op {
    boolean z; byte b; char c; short s; int i; long l; float f; double d;
    volatile long shared;
    Node next;

    public int apply(int x) { return x + i; }
    final int plain() { return i; }
    long mix(long x, double y) { return x ^ (long) y; }
}

class Node1 extends Node {
    public int apply(int x) { return x * 31 + s; }
}

class Node2 extends Node1 implements Cloneable {
    synchronized long mix(long x, double y) { return super.mix(x + b, y) >>> 3; }
}

final class Node3 extends Node {
    public int apply(int x) { return 1000 / x; }
    public int twice(int x) { return ~x; }
}

class Node4 extends Node2 {
    public int apply(int x) { return next == null ? c : next.i - x; }
}

class Node5 extends Node {}

class State {
    static long sum;
    static boolean z; static byte b; static char c; static short s; static int i; static long l; static float f; static double d;
    static boolean[] za; static byte[] ba; static char[] ca; static short[] sa; static int[] ia; static long[] la;
    static float[] fa; static double[] da;
    static Node[] nodes;

    static void reset() {
        sum = 0;
        za = new boolean[7]; ba = new byte[8]; ca = new char[8]; sa = new short[8]; ia = new int[7]; la = new long[8];
        fa = new float[8]; da = new double[8];
        nodes = new Node[] {new Node(), new Node1(), new Node2(), new Node3(), new Node4(), new Node5(), new Node1(), null};
    }

    static void add(long value) { sum = (sum ^ value) * 0x9e3779b97f4a7c15L + 1; }
    static void add(double value) { add(Double.doubleToLongBits(value)); }
    static void add(Object value) { add(value == null ? 0 : value.getClass().getName().hashCode()); }
}
