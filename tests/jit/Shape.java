public interface Shape {
    int id();

    default int idOf(Shape other) {
        return other.id();
    }
}

class Shape1 implements Shape {
    public int id() {
        return 1;
    }
}

class Shape2 implements Shape {
    public int id() {
        return 2;
    }
}

class Shape3 implements Shape {
    public int id() {
        return 3;
    }
}

class Shape4 implements Shape {
    public int id() {
        return 4;
    }
}

class Shape5 implements Shape {
    public int id() {
        return 5;
    }
}

class Shape6 implements Shape {
    public int id() {
        return 6;
    }
}
