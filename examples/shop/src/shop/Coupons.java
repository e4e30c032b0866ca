package shop;

class Coupons {
    /** Works until R8 renames the coupons, which no keep rule prevents. */
    static Coupon named(String name) throws ReflectiveOperationException {
        return (Coupon) find(name).getConstructor().newInstance();
    }

    private static Class<?> find(String name) {
        try {
            return Class.forName("shop." + name);
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException("no coupon " + name);
        }
    }
}
