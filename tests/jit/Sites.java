/** Call sites and receivers that crates/grimsey/tests/jit drives one step at a time. */
public class Sites {
    public static int call(Shape shape) {
        return shape.id();
    }

    public static Object make() {
        return new Shape1();
    }
}
