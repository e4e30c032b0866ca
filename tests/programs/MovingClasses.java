// gc-stress: 1

/** Call sites, type checks and statics stay right while the classes that they name are young and moving. */
public class MovingClasses {
    interface Shape {
        int sides();
        default int twice() { return 2 * sides(); }
    }

    abstract static class Base implements Shape {
        static int made;
        Base() { made++; }
    }

    static class A extends Base { public int sides() { return 1; } }
    static class B extends Base { public int sides() { return 2; } }
    static class C extends B { public int sides() { return 3; } }
    static class D extends C { public int twice() { return 40; } }
    static class E implements Shape { public int sides() { return 5; } }
    static class F extends A { static final int[] TABLE = {6}; public int sides() { return TABLE[0]; } }

    static Shape make(int kind) {
        switch (kind) {
            case 0: return new A();
            case 1: return new B();
            case 2: return new C();
            case 3: return new D();
            case 4: return new E();
            default: return new F();
        }
    }

    static int measure(Shape shape) {
        int result = shape.sides() + shape.twice();
        if (shape instanceof B) result += 100 * ((B) shape).sides();
        return shape.getClass() == E.class ? -result : result;
    }

    public static void main(String[] args) {
        // Each class is first loaded after the sites are warm with the ones before it.
        for (int kinds = 1; kinds <= 6; kinds++) {
            int total = 0;
            for (int i = 0; i < 24; i++) total += measure(make(i % kinds));
            System.out.println(total);
        }
        System.out.println(Base.made);
    }
}
