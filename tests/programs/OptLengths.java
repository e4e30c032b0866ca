// gc-stress: 5000

import static support.Hot.*;
import static support.Report.*;

import java.util.Arrays;

/** Strings are compared, and arrays gone through in vectors, at every length and offset. */
public class OptLengths {
    static final int LENGTH = 90;
    static final String TEXT = "the quick brown f\u00f6x jumps over the lazy dog, ".repeat(2);
    static final int[] ints = new int[LENGTH];
    static final double[] doubles = new double[LENGTH];

    static long strings(int n) {
        int length = n % 80, changed = n / 80 % 81;
        char[] other = TEXT.substring(0, length + n / 6480).toCharArray();
        if (changed < other.length) other[changed] ^= 0x81;
        String a = TEXT.substring(0, length), b = new String(other);
        return a.compareTo(b) * 1000L + b.compareTo(a) * 8 + (a.equals(b) ? 1 : 0) + ("the quick".equals(b) ? 2 : 0);
    }

    static int upwards(int[] to, int[] from, int start, int end, int distance) {
        int sum = 0;
        for (int i = start; i < end; i++) sum += to[i + distance] = from[i] > 0 ? from[i] * 3 : from[i] + 7;
        return sum;
    }

    static void downwards(double[] values, int start, int end, double bound) {
        for (int i = end - 1; i >= start; i--) values[i] = Math.min(values[i] * -0.5 + 1, bound);
    }

    static long vectors(int n) {
        int start = n % 17, end = start + n / 17 % 54;
        long sum = upwards(ints, n % 3 == 0 ? ints.clone() : ints, start, end, n % 19);
        downwards(doubles, start, end, n % 11 - 1);
        return sum + Arrays.hashCode(ints) + 3L * Arrays.hashCode(doubles);
    }

    public static void main(String[] args) throws Throwable {
        show("strings", warm(n -> strings(n)));
        show("vectors", warm(n -> vectors(n)));
    }
}
