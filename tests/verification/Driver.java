import java.lang.reflect.InvocationTargetException;

/** Calls `run` in each class that is named, often enough for an eager JIT, and prints what came of it. */
public class Driver {
    public static void main(String[] names) {
        for (String name : names) {
            String outcome = attempt(name);
            for (int round = 0; round < 20; round++) {
                String again = attempt(name);
                if (!again.split(":")[0].equals(outcome.split(":")[0])) outcome = "changed to " + again;
            }
            System.out.println(outcome.split("\n")[0]);
        }
    }

    static String attempt(String name) {
        try {
            // With `initialize`, the whole class is verified here. Without it, each method is when it is called.
            Class<?> type = Class.forName(name, Boolean.getBoolean("initialize"), Driver.class.getClassLoader());
            return String.valueOf(type.getMethod("run").invoke(null));
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            return cause.getClass().getSimpleName() + ": " + cause.getMessage();
        }
    }
}
