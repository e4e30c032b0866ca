// gc-stress: 5000

import static support.Report.*;

/** Floating point with NaN, infinities, signed zeros and subnormals, and saturating conversions. */
public class FloatArithmetic {
    static final double[] VALUES = {0.0, -0.0, 0.5, -0.5, 1.5, -2.5, 0.1, 0.49999999999999994, 3e9, -3e9, 2147483647.5,
        1e19, -1e19, 16777217, Double.MIN_VALUE, Float.MIN_VALUE, Double.MAX_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final String[] OPERATIONS = {"add", "sub", "mul", "div", "rem", "neg", "compare", "min", "max", "unfused"};

    static double apply(int operation, double a, double b) {
        return switch (operation) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> -a;
            case 6 -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (!(a > b) ? 16 : 0);
            case 7 -> Math.min(a, b);
            case 8 -> Math.max(a, b);
            default -> a * b + 0.0 - a;
        };
    }

    static float apply(int operation, float a, float b) {
        return switch (operation) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> -a;
            case 6 -> (a < b ? 1 : 0) | (a >= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (!(a > b) ? 16 : 0);
            case 7 -> Math.min(a, b);
            case 8 -> Math.max(a, b);
            default -> a * b + 0.0f - a;
        };
    }

    static boolean isNear(double a, double b) { return Math.abs(a - b) <= 2 * Math.ulp(b); }

public static void main(String[] args) throws Throwable {
        for (int operation = 0; operation < OPERATIONS.length; operation++) {
            long doubles = 0, floats = 0;
            for (double a : VALUES) for (double b : VALUES) {
                doubles = Long.rotateLeft(doubles, 7) * 31 + Double.doubleToLongBits(apply(operation, a, b));
                floats = floats * 1_000_003 + Float.floatToIntBits(apply(operation, (float) a, (float) b));
            }
            show(OPERATIONS[operation], doubles, floats);
        }
        repeat(() -> {
            for (double d : VALUES) {
                float f = (float) d;
                show("convert " + d, f, (int) d, (long) d, (int) f, (long) f, (byte) d, (int) (char) f, (double) f);
                show("round " + d, Math.floor(d), Math.ceil(d), Math.rint(d), Math.round(d), Math.round(f), Math.abs(d),
                        Math.sqrt(d), Math.signum(f));
            }
            for (long n : new long[] {Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, -1}) {
                show("widen " + n, (float) n, (double) n, (float) (int) n, (double) (int) n);
            }
            double x = VALUES[6];
            show("strict", StrictMath.sin(x), StrictMath.cos(1e22), StrictMath.tan(x), StrictMath.log(x),
                    StrictMath.exp(x), StrictMath.pow(x, 1.5), StrictMath.atan2(x, -1), StrictMath.IEEEremainder(7, x));
            show("exact cases", Math.pow(2, 10), Math.pow(-8, x), Math.log(0), Math.exp(0), Math.sin(-0.0),
                    Math.log10(1000), Math.fma(x, 10, -1));
            for (double huge : new double[] {0x1.6ac5b262ca1ffp849, 0x1.81ae0dffa3b33p959, 1e22, -0x1.921fb54442d18p40}) {
                show("near StrictMath", isNear(Math.sin(huge), StrictMath.sin(huge)),
                        isNear(Math.cos(huge), StrictMath.cos(huge)), isNear(Math.tan(huge), StrictMath.tan(huge)));
            }
show("raw NaN", Long.toHexString(Double.doubleToRawLongBits(Double.longBitsToDouble(0x7FF8_0000_0000_1234L))));
        });
    }
}
