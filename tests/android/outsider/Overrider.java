import shop.Cart;

/** Fails in its own override of a method that R8 has renamed. */
public class Overrider extends Cart {
    @Override
    public void add(int price) {
        try {
            super.add(price);
        } catch (RuntimeException refusal) {
            IllegalStateException failure = new IllegalStateException();
            failure.addSuppressed(refusal);
            throw failure;
        }
    }

    public static void main(String[] args) {
        new Overrider().add(-1);
    }
}
