import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.List;
import java.util.function.IntConsumer;
import shop.*;

/** Compiled against the source of examples/shop, and run against its minified APK. */
public class Outsider {
    static class Counted extends Cart implements Coupon {
        Cart[] others = {this};

        @Override
        public void add(int price) { super.add(price + 1); }

        @Override
        public int apply(int cents) { return cents + count; }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Expects { Class<?> value(); }

    @Expects(BadPrice.class)
    static List<Cart> declared() throws BadPrice { return null; }

    public static void main(String[] arguments) throws Exception {
        Method declared = Outsider.class.getDeclaredMethod("declared");
        System.out.println((declared.getAnnotation(Expects.class).value() == BadPrice.class)
                + " " + (((ParameterizedType) declared.getGenericReturnType()).getActualTypeArguments()[0] == Cart.class)
                + " " + (declared.getExceptionTypes()[0] == BadPrice.class));
        Counted counted = new Counted();
        IntConsumer add = counted.others[0]::add;
        add.accept(99);
        System.out.println(counted.total(counted) + " " + counted.total(new HalfOff()) + " " + counted.total(cents -> -cents));
        System.out.println(Cart.class.getName().equals("shop.Cart"));
        try {
            counted.add(-9);
        } catch (BadPrice refused) {
            System.out.println(refused + "\n\tat " + refused.getStackTrace()[0]);
        }
        counted.clear();
    }
}
