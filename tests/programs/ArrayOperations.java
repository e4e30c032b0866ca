// gc-stress: 5000

import static support.Report.*;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Arrays of every type: stores, copies, clones, subtyping and the messages of their exceptions. */
public class ArrayOperations {
    static int minusOne = -1;

    static void copy(String label, Object from, int start, Object to, int at, int length) {
        attempt(label, () -> { System.arraycopy(from, start, to, at, length); return to; });
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            byte[] bytes = {-128, 127, 0};
            char[] chars = {0xFFFF, 'a'};
            short[] shorts = {-32768, 1};
            bytes[1]++;
            chars[0] += 2;
            shorts[0]--;
            show("wrap", bytes, (int) chars[0], shorts, new boolean[] {true, false}, new long[] {Long.MIN_VALUE, 1},
                    new float[] {-0f, 1.5f}, new double[] {Double.NaN, 2});
            show("dimensions", new int[2][3], new long[2][0][5], new String[1][2][]);
            attempt("below", () -> bytes[minusOne]);
            attempt("above", () -> shorts[2] = 1);
            attempt("far", () -> (new long[1])[Integer.MIN_VALUE]);
            attempt("negative", () -> new int[minusOne]);
            attempt("negative inner", () -> new int[0][minusOne]);
            attempt("null length", () -> ((int[]) null).length);
            Object[] strings = new String[1], grid = new Number[1][];
            attempt("store", () -> strings[0] = 1);
            attempt("bounds before store", () -> strings[1] = 1);
            attempt("store subarray", () -> grid[0] = new Integer[] {1});
            attempt("store wrong array", () -> grid[0] = new int[0]);
            for (Object o : new Object[] {bytes, strings, grid, new int[0][], new Runnable[0]}) {
                show(o.getClass().getName(), o instanceof Object[], o instanceof Cloneable, o instanceof Serializable[],
                        o instanceof Comparable[], o instanceof Object[][], o.getClass().getSuperclass());
            }
            int[] ints = {1, 2, 3, 4, 5, 6};
            copy("overlap up", ints, 0, ints, 2, 4);
            copy("overlap down", ints, 3, ints, 0, 3);
            copy("empty at end", ints, 6, ints, 6, 0);
            copy("source past end", ints, 4, ints, 0, 3);
            copy("target past end", strings, 0, strings, 1, 1);
            copy("negative index", ints, -1, ints, 0, 1);
            copy("negative length", ints, 0, ints, 0, -1);
            copy("overflow", ints, 2, ints, 0, Integer.MAX_VALUE);
            copy("primitive mismatch", ints, 0, bytes, 0, 1);
            copy("primitive to object", ints, 0, strings, 0, 1);
            copy("not an array", "x", 0, ints, 0, 1);
            copy("null", null, 0, ints, 0, 0);
            String[] partial = new String[3];
            failsWith("element mismatch", () -> System.arraycopy(new Object[] {"a", 2, "c"}, 0, partial, 0, 3));
            show("copied so far", (Object) partial);
            show("clone", grid.clone()[0] == grid[0], grid.clone().getClass(), ints.clone() != ints, ints.clone());
            show("library", Arrays.copyOf(strings, 2).getClass(), Arrays.mismatch(new byte[40], Arrays.copyOf(bytes, 40)),
                    Arrays.equals(new long[9], new long[9]), Arrays.hashCode(ints), Arrays.copyOfRange(ints, 4, 8));
            show("reflective", Array.newInstance(char.class, 1, 0), Array.getLong(ints, 1), Array.get(bytes, 0),
                    Array.getLength(grid));
            failsWith("narrowing", () -> Array.setLong(ints, 0, 1));
            failsWith("reflective bounds", () -> Array.get(ints, 6));
            failsWith("void elements", () -> Array.newInstance(void.class, 1));
        });
    }
}
