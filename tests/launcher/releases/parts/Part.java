package parts;

public class Part {
    public static String name() {
        return "from another file";
    }
}
