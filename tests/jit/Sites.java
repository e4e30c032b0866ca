/** Call sites and receivers that crates/grimsey/tests/jit drives one step at a time. */
public class Sites {
    public static int call(Shape shape) {
        return shape.id();
    }

    public static Object make() {
        return new Shape1();
    }

    public static int hash(Object any) {
        return any.hashCode();
    }

    public static int power(Engine engine) {
        return engine.power();
    }

    public static int collect(int times) {
        for (int turn = 0; turn < times; turn++) System.gc();
        return times;
    }
}
