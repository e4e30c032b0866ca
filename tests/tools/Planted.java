/** The tests change the constant in the machine code of the method that they name. */
public class Planted {
    static final int CONSTANT = 0x1234567;

    static class Account {
        int balance;
    }

    static int result(int x) {
        return x ^ CONSTANT;
    }

    static void credit(Account account, int x) {
        account.balance = x;
    }

    static void field(Account account, int x) {
        credit(account, x ^ CONSTANT);
    }

    static Object fresh(int x) {
        int[] values = new int[3];
        values[2] = x ^ CONSTANT;
        return new Object[] {values};
    }

    static void exception(int x) {
        if (x == CONSTANT) throw new IllegalStateException();
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            switch (args[0]) {
                case "result" -> result(0);
                case "field" -> field(new Account(), 0);
                case "fresh" -> fresh(0);
                default -> {
                    try {
                        exception(i % 2 * CONSTANT);
                    } catch (IllegalStateException expected) {
                    }
                }
            }
        }
    }
}
