import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import plot.Chart;
import plot.Formula;
import plot.Parser;

/** Plots each argument, or else each line of formulas.txt, for x from -10 to 10. */
public class Main {
    private static final double FROM = -10, TO = 10;
    private static final int STEPS = 1_000_000;

    public static void main(String[] args) throws IOException {
        for (String text : args.length > 0 ? List.of(args) : defaults()) {
            Formula formula;
            try {
                formula = Parser.parse(text);
            } catch (IllegalArgumentException e) {
                System.err.println(e.getMessage());
                System.exit(2);
                return;
            }
            System.out.println("y = " + text);
            System.out.print(Chart.draw(formula, FROM, TO));
            System.out.printf(Locale.ROOT, "area from %.0f to %.0f: %.6f%n%n", FROM, TO, area(formula));
        }
    }

    private static double area(Formula formula) {
        double width = (TO - FROM) / STEPS, sum = 0;
        for (int i = 0; i < STEPS; i++) {
            sum += formula.at(FROM + (i + 0.5) * width);
        }
        return sum * width;
    }

    private static List<String> defaults() throws IOException {
        try (InputStream in = Main.class.getResourceAsStream("/formulas.txt")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
        }
    }
}
