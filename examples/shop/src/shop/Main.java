package shop;

/** Prints the total of some prices in cents, after the coupon that the property `coupon` names. */
public class Main {
    public static void main(String[] prices) throws Exception {
        Cart cart = new Cart();
        for (String price : prices) cart.add(Integer.parseInt(price));
        String coupon = System.getProperty("coupon");
        System.out.println(cart.total(coupon == null ? new HalfOff() : Coupons.named(coupon)));
    }
}
