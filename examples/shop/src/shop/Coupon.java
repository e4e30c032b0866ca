package shop;

public interface Coupon {
    int apply(int cents);
}
