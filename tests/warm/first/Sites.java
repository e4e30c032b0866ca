import java.io.IOException;

/** Has a call site of each sort that a profile tells apart. Its arguments are the steps to take. */
public class Sites {
    static class Circle implements Shape {
        public int area() {
            return 3;
        }
    }

    static class Square implements Shape {
        public int area() {
            return 4;
        }
    }

    static class Late {
        static void begin() {}
    }

    static int monomorphic(Shape shape) {
        return shape.area();
    }

    static int polymorphic(Shape first, Shape second) {
        return first.area() + second.area();
    }

    static int megamorphic(Shape shape) {
        return shape.area();
    }

    static int missingTypes(Object any) {
        return any.hashCode();
    }

    static int leftOut(Object any) {
        return any.hashCode();
    }

    /** Makes its call only for a shape. */
    static int rarely(Shape shape) {
        return shape == null ? 0 : shape.area();
    }

    static void left() {}

    static boolean never;

    static void right() {
        if (never) {
            Late.begin();
        }
    }

    static int all(int rounds) {
        Shape[] shapes = {new Circle(), Far.star(), new Square(), Far.ring(), Far.cross()};
        int sum = 0;
        for (int round = 0; round < rounds; round++) {
            sum += monomorphic(shapes[0]) + polymorphic(shapes[2], shapes[round % 2]) + megamorphic(shapes[round % 5]);
            sum += shapes[round % 2].twice() + rarely(shapes[1]) + leftOut(new StringBuilder().append(round).toString());
            missingTypes(round % 2 == 0 ? shapes[0] : "text");
        }
        return sum;
    }

    public static void main(String[] steps) throws IOException {
        for (String step : steps) {
            switch (step) {
                case "all" -> System.out.println(all(300));
                case "long" -> System.out.println(all(20_000));
                case "none" -> System.out.println(rarely(null));
                case "late" -> Late.begin();
                case "left" -> left();
                case "right" -> right();
                case "exit" -> System.exit(7);
                case "wait" -> {
                    System.out.println("waiting");
                    System.in.read();
                }
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
