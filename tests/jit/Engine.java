public abstract class Engine {
    public abstract int power();
}

class Engine1 extends Engine {
    public int power() {
        return 1;
    }
}

class Engine2 extends Engine {
    public int power() {
        return 2;
    }
}
