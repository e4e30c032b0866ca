import java.util.function.IntUnaryOperator;

public class Churned implements IntUnaryOperator {
    public int applyAsInt(int start) {
        return churn(start);
    }

    static int churn(int sum) {
        for (int i = 0; i < 10; i++) sum += i;
        return sum;
    }
}
