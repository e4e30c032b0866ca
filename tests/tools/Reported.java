/** Spends its time in one method, which has two receivers and then takes a branch for the first time. */
public class Reported {
    interface Shape {
        long area(long side);
    }

    record Square() implements Shape {
        public long area(long side) { return side * side; }
    }

    record Triangle() implements Shape {
        public long area(long side) { return side * side / 2; }
    }

    static long total(Shape[] shapes, long side) {
        if (side < 0) return 0;
        long total = 0;
        for (int i = 0; i < 1000; i++) total = total * 31 + shapes[i & 1].area(side + total % 7);
        return total;
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Square(), new Triangle()};
        long sum = 0, end = System.nanoTime() + 1_500_000_000;
        while (System.nanoTime() < end) sum += total(shapes, sum & 255);
        surprise(shapes);
    }

    /** It has not run, so the loop's code does not inline it. */
    static void surprise(Shape[] shapes) {
        total(shapes, -1);
    }
}
