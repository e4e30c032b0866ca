package shop;

public class HalfOff implements Coupon {
    @Override
    public int apply(int cents) {
        return cents / 2;
    }
}
