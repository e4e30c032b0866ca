/** Goes into the second DEX file. The first has no type id for its shapes. */
public class Far {
    static class Star implements Shape {
        public int area() {
            return 5;
        }
    }

    static class Ring implements Shape {
        public int area() {
            return 6;
        }
    }

    static class Cross implements Shape {
        public int area() {
            return 7;
        }
    }

    static Shape star() {
        return new Star();
    }

    static Shape ring() {
        return new Ring();
    }

    static Shape cross() {
        return new Cross();
    }
}
