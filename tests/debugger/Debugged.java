/** What {@link Debugger} stops, watches and changes. Each method has been hot by then. */
public class Debugged {
    static final Object LOCK = new Object();
    static int calls;
    long balance;

    void deposit(int amount) {
        balance += amount;
    }

    static int locked(int number) {
        synchronized (LOCK) {
            calls++;
            return number + 1;
        }
    }

    static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    static String edition() {
        return "edition one";
    }

    static float mix(long wide, double real, String text) {
        float sum = (float) (wide + real);
        int[] lengths = {text.length()};
        return sum + lengths[0];
    }

    static String round(String text) {
        Debugged account = new Debugged();
        account.deposit(5);
        int next = locked(1);
        int parsed = parse(text);
        float mixed = mix(1L << 20, 0.5, text);
        return String.join(" ", "" + account.balance, "" + next, "" + parsed, "" + mixed, edition());
    }

    static void warm(int rounds) {}

    public static void main(String[] args) {
        for (int round = 0; round < 3000; round++) {
            round("12");
        }
        calls = 0;
        warm(3000);
        System.out.println(round("twelve"));
        System.out.println(calls + " " + Thread.holdsLock(LOCK));
    }
}
