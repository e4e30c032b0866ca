/** Makes arrays of which the heap of 64 MiB holds only one. */
public class Hungry {
    static byte[] tryMake(int size) {
        try {
            return new byte[size];
        } catch (OutOfMemoryError error) {
            return null;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) {
            if (tryMake(i < 30 ? 1 : 32 << 20) == null) throw new AssertionError(i);
        }
    }
}
