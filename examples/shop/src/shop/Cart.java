package shop;

public class Cart {
    public int count;
    private int cents;

    public void add(int price) {
        cents += checked(price);
        count++;
    }

    public int total(Coupon coupon) {
        return coupon.apply(cents);
    }

    /** The app never calls this, so R8 removes it. */
    public void clear() {
        count = cents = 0;
    }

    private static int checked(int price) {
        if (price < 0) throw new BadPrice(price);
        return price;
    }
}
