/** Spends the milliseconds that it is given in one loop. The tests give two of its names line ends, spaces and markup. */
public class Busy {
    interface Shape {
        long area(long scale);
    }

    static class Square implements Shape {
        public long area(long scale) {
            return scale * scale % 1_000_003 % 999_983 % 99_991;
        }
    }

    static class Odd_b_ implements Shape {
        public long area(long scale) {
            return odd_name_here(scale);
        }

        static long odd_name_here(long scale) {
            return scale * 31 % 1_000_003 % 999_983 % 99_991;
        }
    }

    static Object last;

    static long total(Shape[] shapes, long sum) {
        for (int i = 0; i < 1000; i++) sum = shapes[i & 1].area(sum) + i;
        last = new Square();
        return sum;
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Square(), new Odd_b_()};
        long sum = 0, left = Long.parseLong(args[0]) * 1_000_000;
        for (int i = 0; i < 100 || left > 0; i++) {
            long start = System.nanoTime();
            sum = total(shapes, sum);
            // A longer turn has waited for a compiler or for the processor, which gives a profile no samples.
            left -= Math.min(System.nanoTime() - start, 1_000_000);
            if (i == 99) System.out.println(ProcessHandle.current().pid());
        }
        System.gc();
    }
}
