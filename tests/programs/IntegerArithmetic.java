// gc-stress: 5000

import static support.Report.*;

/** Integer operations at their edges, with variable and constant operands. */
public class IntegerArithmetic {
    static final int[] INTS = {0, 1, -1, 2, -7, 31, 32, 33, 64, 128, -129, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, -7, 63, 64, 65, 1L << 31, 1L << 32, -(1L << 32) + 1, 0x0123456789ABCDEFL,
        Long.MAX_VALUE, Long.MIN_VALUE};
    static final String[] OPERATIONS = {"add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "ushr",
        "compare", "unary", "narrow", "constants", "bits", "extremes", "exact", "unsigned"};

    static int apply(int operation, int a, int b) {
        switch (operation) {
            case 0: return a + b;
            case 1: return a - b;
            case 2: return a * b;
            case 3: return a / b;
            case 4: return a % b;
            case 5: return a & b;
            case 6: return a | b;
            case 7: return a ^ b;
            case 8: return a << b;
            case 9: return a >> b;
            case 10: return a >>> b;
            case 11: return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a > 0 ? 8 : 0) | (b >= 0 ? 16 : 0);
            case 12: return -a * 3 + ~b;
            case 13: return (byte) a + 3 * (short) b + 5 * (char) (a + b);
            case 14: return a / -1 + a % -1 + a / 2 + a % 8 + a / 7 + a % -10 + a / Integer.MIN_VALUE + (1000 - b)
                    + (b << 33) + (b >>> 32) + b * -128;
            case 15: return Integer.numberOfLeadingZeros(a) + 33 * Integer.numberOfTrailingZeros(a) + Integer.bitCount(b)
                    + Integer.rotateLeft(a, b) + Integer.reverseBytes(b) + Integer.reverse(a);
            case 16: return Math.min(a, b) * 3 + Math.max(a, b) + Math.abs(a);
            case 17: return Math.addExact(a, b) ^ Math.multiplyExact(a, b);
            default: return Integer.compareUnsigned(a, b) + Integer.divideUnsigned(a, b) + Math.floorMod(a, b);
        }
    }

    static long apply(int operation, long a, long b) {
        switch (operation) {
            case 0: return a + b;
            case 1: return a - b;
            case 2: return a * b;
            case 3: return a / b;
            case 4: return a % b;
            case 5: return a & b;
            case 6: return a | b;
            case 7: return a ^ b;
            case 8: return a << b;
            case 9: return a >> b;
            case 10: return a >>> b;
            case 11: return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a > 0 ? 8 : 0) | (b >= 0 ? 16 : 0);
            case 12: return -a * 3 + ~b;
            case 13: return (long) (int) a + 3 * (short) b + ((int) (a + b) & 0xFFFF_FFFFL);
            case 14: return a / -1 + a % -1 + a / 2 + a % 8 + a / 7 + a % -10 + a / Long.MIN_VALUE + (b << 65)
                    + (b & 0x8000_0000L) + b * 0x1_0000_0001L;
            case 15: return Long.numberOfLeadingZeros(a) + 65 * Long.numberOfTrailingZeros(a) + Long.bitCount(b)
                    + Long.rotateRight(a, (int) b) + Long.reverseBytes(b) + Long.reverse(a);
            case 16: return Math.min(a, b) * 3 + Math.max(a, b) + Math.abs(a) + Math.multiplyHigh(a, b);
            case 17: return Math.subtractExact(a, b) ^ Math.multiplyExact(a, b);
            default: return Long.compareUnsigned(a, b) + Long.remainderUnsigned(a, b) + Math.floorDiv(a, b);
        }
    }

    public static void main(String[] args) {
        for (int operation = 0; operation < OPERATIONS.length; operation++) {
            long ofInts = 0, ofLongs = 0;
            int thrown = 0;
            for (int a : INTS) for (int b : INTS) {
                try { ofInts = ofInts * 1_000_003 + apply(operation, a, b); } catch (ArithmeticException e) { thrown++; }
            }
            for (long a : LONGS) for (long b : LONGS) {
                try { ofLongs = ofLongs * 1_000_003 + apply(operation, a, b); } catch (ArithmeticException e) { thrown++; }
            }
            show(OPERATIONS[operation], ofInts, ofLongs, thrown);
        }
        show("minimum / -1", apply(3, Integer.MIN_VALUE, -1), apply(3, Long.MIN_VALUE, -1L));
        show("minimum % -1", apply(4, Integer.MIN_VALUE, -1), apply(4, Long.MIN_VALUE, -1L));
    }
}
