import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Runs the programs whose seeds are given. With -Dsteps=true it prints the sum after each call too. */
class Main {
    public static void main(String[] seeds) throws Throwable {
        for (String seed : seeds) {
            State program = (State) Class.forName("P" + seed).getDeclaredConstructor().newInstance();
            System.out.println("seed " + seed + ": " + program.run());
        }
    }
}

class Cell {
    boolean z; byte b; char c; short s; int i; long l; float f; double d;
    volatile int vi; volatile long vl;
    Cell next;

    Cell() {}
    Cell(int i, long l) { this.i = i; this.l = l; d = i; }
    Cell(int i, Cell next) { this.i = i; this.next = next; }

    final int plain() { return i; }
    Cell link() { return next == null ? this : next; }
    Cell plus(Cell other) { return new Cell(i + other.i, l ^ other.l); }
    synchronized int bump(int by) { return i += by; }
    synchronized int share(int among) { s++; return i / among; }
}

record Pair(int first, long second) {}

class Both implements IntUnaryOperator {
    final IntUnaryOperator first, second;

    Both(IntUnaryOperator first, IntUnaryOperator second) { this.first = first; this.second = second; }

    public int applyAsInt(int value) { return second.applyAsInt(first.applyAsInt(value)); }

    void rewrite(boolean really) { Finals.set(this, really ? second : first); }
}

class Finals {
    static final Field FIRST = Arrays.stream(Both.class.getDeclaredFields()).filter(it -> it.getName().equals("first")).findAny().get();

    static void set(Both both, Object first) {
        try {
            FIRST.setAccessible(true);
            FIRST.set(both, first);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}

/** Long enough for several vectors of each type. */
class Wide {
    static final int LENGTH = 150;
    static final byte[] b = new byte[LENGTH]; static final char[] c = new char[LENGTH]; static final short[] s = new short[LENGTH];
    static final int[] i = new int[LENGTH]; static final long[] l = new long[LENGTH];
    static final float[] f = new float[LENGTH]; static final double[] d = new double[LENGTH];

    static {
        java.util.Random random = new java.util.Random(1);
        for (int k = 0; k < LENGTH; k++) {
            long bits = random.nextLong() >> random.nextInt(60);
            l[k] = k % 7 == 0 ? State.LONGS[k % 11] : bits;
            i[k] = k % 5 == 0 ? State.INTS[k % 17] : (int) bits;
            b[k] = (byte) i[k]; c[k] = (char) i[k]; s[k] = (short) i[k];
            // What is not finite comes late, so that it does not swallow every sum.
            f[k] = (float) (d[k] = k % 3 == 0 ? State.DOUBLES[k / 3 % (k < 90 ? 10 : 13)] : (short) bits / 4.0);
        }
    }
}

/** For call sites to call, and for classes to be asked about. */
class Targets {
    static final Class<?>[] CLASSES = {
        Object.class, Cell.class, Cloneable.class, int.class, int[].class, Object[].class, Cell[].class, Comparable.class,
        String.class, Comparable[].class, void.class,
    };
    static final MethodHandle[] ALL;

    static int mix(int bound, Cell cell, int x) { return bound * x + cell.i; }

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle mix = lookup.findStatic(Targets.class, "mix", State.SHARE.type().insertParameterTypes(0, int.class));
            MethodHandle bump = lookup.findVirtual(Cell.class, "bump", MethodType.methodType(int.class, int.class));
            MethodHandle link = lookup.findVirtual(Cell.class, "link", MethodType.methodType(Cell.class));
            ALL = new MethodHandle[] {
                MethodHandles.insertArguments(mix, 0, 3), MethodHandles.insertArguments(mix, 0, -7), bump,
                MethodHandles.filterArguments(bump, 0, link),
            };
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}

class Oops extends RuntimeException {
    final int code;
    Oops(int code) { this.code = code; }
}

/** What all programs work on. Nothing here fails until a program upsets it, and `settle` soon puts it right. */
abstract class State {
    static final boolean STEPS = Boolean.getBoolean("steps");
    static final int LENGTH = 19;
    static final int[] INTS = {0, 1, -1, 2, 7, 31, 32, -128, 255, 65536, 1000003, -46341, 0x7fffffff, 0x80000000, 0x80000001, 12, -9};
    static final long[] LONGS = {0, 1, -1, 10, 64, 0xffffffffL, -0x80000001L, 1L << 53 | 1, 0x123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {0.0, 1.0, -2.5, 0.1, -0.0, 3e9, -1e19, 1e-45, 77.5, 0.49999999999999994, Double.NaN, 1 / 0.0, -1 / 0.0};
    static final int[] FIXED = new int[LENGTH];
    static final Cell ROOT = new Cell();
    static final VarHandle I, L, ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    static final MethodHandle SHARE;

    static {
        try {
            I = MethodHandles.lookup().findVarHandle(Cell.class, "i", int.class);
            L = MethodHandles.lookup().findVarHandle(Cell.class, "l", long.class);
            SHARE = MethodHandles.lookup().findVirtual(Cell.class, "share", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long sum;
    static int round, traces;
    static boolean sz; static byte sb; static char sc; static short ss; static int si; static long sl; static float sf; static double sd;
    static boolean[] z0s, z1s; static byte[] b0s, b1s; static char[] c0s, c1s; static short[] s0s, s1s;
    static int[] i0s, i1s; static long[] l0s, l1s; static float[] f0s, f1s; static double[] d0s, d1s;
    static int[][] grid;
    static Object[] objects;
    static Object thing;
    static Cell escaped, maybe;
    static String text;
    static boolean rare;
    static int skew, size, divisor;

    abstract int rounds();
    abstract void restore();
    abstract void play(int call) throws Throwable;

    final long run() throws Throwable {
        sum = 0; sz = false; sb = 0; sc = 0; ss = 0; si = 0; sl = 0;
        ROOT.z = false; ROOT.b = 0; ROOT.c = 0; ROOT.s = 0; ROOT.i = 0; ROOT.l = 0; ROOT.vi = 0; ROOT.vl = 0;
        for (round = 0; round < rounds(); round++) {
            if (round % (rounds() / 16) == 0) settle();
            for (int call = 0; call < 3; call++) {
                try {
                    play(call);
                } catch (RuntimeException e) {
                    trace(e);
                }
                if (STEPS) System.out.println("round " + round + " call " + call + ": " + sum);
            }
        }
        digest();
        return sum;
    }

    final void settle() {
        if (round > 0) digest();
        z0s = new boolean[LENGTH]; b0s = new byte[LENGTH]; c0s = new char[LENGTH]; s0s = new short[LENGTH];
        i0s = new int[LENGTH]; l0s = new long[LENGTH]; f0s = new float[LENGTH]; d0s = new double[LENGTH];
        for (int k = 0; k < LENGTH; k++) {
            int value = anInt(k) + k / 2;
            z0s[k] = value % 3 == 0; b0s[k] = (byte) value; c0s[k] = (char) value; s0s[k] = (short) value;
            i0s[k] = value; l0s[k] = aLong(k); f0s[k] = (float) aDouble(k); d0s[k] = aDouble(k + 1); FIXED[k] = k + round;
        }
        z1s = z0s.clone(); b1s = b0s.clone(); c1s = c0s.clone(); s1s = s0s.clone();
        i1s = i0s.clone(); l1s = l0s.clone(); f1s = f0s.clone(); d1s = d0s.clone();
        grid = new int[][] {i0s, i1s, FIXED, new int[LENGTH]};
        objects = new Object[LENGTH];
        escaped = new Cell(); maybe = new Cell(round, 5L); thing = maybe; text = "nineteen characters";
        ROOT.next = null; ROOT.f = sf = 1.5f; ROOT.d = sd = -0.25;
        rare = false; skew = 0; size = 12; divisor = 3; traces = 0;
        restore();
    }

    static void digest() {
        add(sz); add(sb); add(sc); add(ss); add(si); add(sl); add(sf); add(sd);
        add(Arrays.deepHashCode(new Object[] {z0s, z1s, b0s, b1s, c0s, c1s, s0s, s1s, i0s, i1s, l0s, l1s, f0s, f1s, d0s, d1s, grid}));
        add(escaped); add(maybe); add(ROOT);
        for (Object object : objects) if (object instanceof Cell) add((Cell) object); else add(object == null);
    }

    static int anInt(int salt) { return INTS[(round + salt) % INTS.length]; }
    static long aLong(int salt) { return LONGS[(round + salt) % LONGS.length]; }
    static double aDouble(int salt) { return DOUBLES[(round + salt) % DOUBLES.length]; }
    static int same(int value) { return value; }

    /** Loads a class on the given round, from a branch that earlier programs have already taken. */
    static void arrive(int when, Cell[] nodes, String name) {
        if (round != when) return;
        try {
            Cell node = (Cell) Class.forName(name).getDeclaredConstructor().newInstance();
            for (int k = 0; k < nodes.length; k += 2) nodes[k] = node;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void add(long value) { sum = Long.rotateLeft(sum ^ value, 23) * 0x9e3779b97f4a7c15L + 1; }
    static void add(double value) { add(Double.doubleToLongBits(value)); }
    static void add(boolean value) { add(value ? 1 : 2); }

    static void add(Cell cell) {
        for (int depth = 0; cell != null && depth < 3; depth++, cell = cell.next) {
            add(cell.z); add(cell.b + 31 * cell.c + 977 * cell.s); add(cell.i); add(cell.l); add(cell.f); add(cell.d);
            add(cell.vi + cell.vl); add(cell.next == cell); add(Thread.holdsLock(cell));
        }
    }

    /** Adds the class and, for the first few, the frames that both forms have. */
    static void trace(Throwable thrown) {
        add(thrown.getClass().getName().hashCode());
        if (traces++ > 5) return;
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().contains(".") || frame.getClassName().contains("$$")) continue;
            if (!frame.getMethodName().startsWith("lambda$")) add(frame.getMethodName().hashCode());
            add(frame.getLineNumber());
            if (STEPS) System.out.println("  at " + frame);
        }
    }
}
