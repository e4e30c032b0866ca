/** Takes a branch of an inlined method for the first time once its caller is optimised. */
public class Surprised {
    static int half(int x) {
        if (x < 0) return -1;
        return x / 2;
    }

    static int total(int x) {
        return half(x) + 1;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) total(i);
        total(-5);
    }
}
