package shop;

public class BadPrice extends RuntimeException {
    BadPrice(int price) {
        super(price + " is negative");
    }
}
