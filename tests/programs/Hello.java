// gc-stress: 1
// args: one two

/** The least that a program can do. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello");
        for (String arg : args) System.out.println(arg);
    }
}
