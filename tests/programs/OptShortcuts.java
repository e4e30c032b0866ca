// gc-stress: 20000

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import support.Hot;

/** Work that optimised code leaves out or does itself: unread exceptions, finding a caller, cloning, locking, class checks. */
public class OptShortcuts {
    enum Suit { HEARTS, SPADES, CLUBS }

    static class Base implements Cloneable {
        byte small;
        Object label = "base";
    }

    static final class Leaf extends Base {
        double weight;

        Leaf copy() throws CloneNotSupportedException { return (Leaf) clone(); }
    }

    static final class Refusing {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Asker {
        static Class<?> ask() { return MethodHandles.lookup().lookupClass(); }
    }

    /** Its helper is hot before its initialiser ends, which for the second class is with an error. */
    static class Slow {
        static int base = 3;
        static final long SUM = sumOf(turn -> new Reader().slow(turn));
    }

    static class Failing {
        static int base = 4;
        static final long SUM = sumOf(turn -> new Reader().failing(turn)) / (base - 4);
    }

    static class Reader {
        int slow(int turn) { return turn * Slow.base + (int) Slow.SUM; }
        int failing(int turn) { return turn * Failing.base; }
    }

    static long sumOf(Hot.Step step) {
        try { return Hot.warm(step); } catch (Throwable e) { throw new AssertionError(e); }
    }

    static int finished;

    static int fail(Object[] table, int turn) {
        try {
            table[3] = turn % 11 == 0 ? turn : "three";
            return ((String) table[turn % 5]).length() / (turn % 7) + new int[turn % 13 - 1].length;
        } catch (IndexOutOfBoundsException | NegativeArraySizeException e) {
            return -1;
        } catch (ArithmeticException e) {
            return e.getMessage().length();
        } catch (IllegalStateException e) {
            return -2;
        }
    }

    static int failFinally(Object[] table, int turn) {
        try { return fail(table, turn); } finally { finished++; }
    }

    static int nest(Object lock, int depth) {
        synchronized (lock) { return depth == 0 ? Thread.holdsLock(lock) ? 1 : 0 : nest(lock, depth - 1) + 1; }
    }

    public static void main(String[] args) throws Throwable {
        Object[][] tables = {{"zero", null, 2, null}, new String[] {"a", "bb", null, null}};
        System.out.println("unread exceptions: " + Hot.warm(turn -> {
            try {
                return turn % 4 < 2 ? fail(tables[turn & 1], turn) : failFinally(tables[turn & 1], turn);
            } catch (NullPointerException e) {
                return -3;
            } catch (ArrayStoreException e) {
                return -4;
            } catch (RuntimeException e) {
                return -5;
            }
        }) + " " + finished);

        Method ask = Asker.class.getDeclaredMethod("ask");
        Field hidden = Vault.class.getDeclaredField("secret");
        System.out.println("callers: " + Hot.warm(turn -> {
            long sum = Asker.ask().getName().length() + ((Class<?>) ask.invoke(null)).getName().length();
            try { return turn % 100 == 0 ? hidden.getInt(null) : sum; } catch (IllegalAccessException e) { return -sum; }
        }));

        Leaf leaf = new Leaf();
        System.out.println("clones: " + Hot.warm(turn -> {
            leaf.small = (byte) turn;
            leaf.weight = turn / 4.0;
            Leaf copy = leaf.copy();
            Suit[] suits = Suit.values();
            suits[turn % 3] = Suit.HEARTS;
            leaf.small++;
            long sum = copy.small + (long) (4 * copy.weight) + copy.label.hashCode() + suits[2].ordinal() + (copy == leaf ? 1 : 0);
            try { return turn % 100 == 0 ? new Refusing().copy().hashCode() : sum; } catch (CloneNotSupportedException e) { return -sum; }
        }));

        System.out.println("squares: " + Hot.warm(turn -> Double.doubleToLongBits(Math.pow(turn / 7.0 - 3, 2))));

        System.out.println("initialisers: " + Slow.SUM + " " + Hot.warm(new Reader()::slow));
        for (int attempt = 0; attempt < 2; attempt++) {
            try { new Reader().failing(1); } catch (LinkageError e) { System.out.println(e.getClass()); }
        }

        Object[] locks = {new Object(), new Object()};
        locks[1].hashCode();
        System.out.println("locks: " + Hot.warm(turn -> {
            Object lock = locks[turn & 1];
            return nest(lock, turn % 1000 < 2 ? 300 : turn % 5) + (Thread.holdsLock(lock) ? 1000 : 0);
        }));
    }
}

class Vault {
    private static int secret;
}
