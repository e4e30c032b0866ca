package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class CartTest {
    @Test
    public void aCouponAppliesToTheSum() {
        Cart cart = new Cart();
        cart.add(100);
        cart.add(300);
        assertEquals(2, cart.count);
        assertEquals(200, cart.total(new HalfOff()));
        assertEquals(399, cart.total(cents -> cents - 1));
    }

    @Test
    public void aNegativePriceIsRefused() {
        assertThrows(BadPrice.class, () -> new Cart().add(-1));
    }
}
