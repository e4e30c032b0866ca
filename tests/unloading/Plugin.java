import java.util.function.IntUnaryOperator;

/** Each loader defines its own. It has a lambda, constants, a default method to inherit and a constraint on its loader. */
public class Plugin extends Churn.Rule implements Churn.Named {
    static int calls;
    final IntUnaryOperator triple = value -> 3 * value;

    public int apply(int value) {
        calls++;
        return triple.applyAsInt(value) + 1;
    }

    public String describe(Churn.Unloaded never) {
        return "plugin " + calls + " " + Churn.absent(never);
    }
}
