package plot;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;

/** Draws a formula with one star to a column. */
public final class Chart {
    private static final int WIDTH = 68, HEIGHT = 11;

    private Chart() {}

    public static String draw(Formula formula, double from, double to) {
        double[] ys = new double[WIDTH];
        Arrays.setAll(ys, column -> formula.at(from + (to - from) * (column + 0.5) / WIDTH));
        DoubleSummaryStatistics range = Arrays.stream(ys).filter(Double::isFinite).summaryStatistics();
        double step = Math.max(range.getMax() - range.getMin(), 1e-9) / (HEIGHT - 1);
        StringBuilder chart = new StringBuilder();
        for (int row = 0; row < HEIGHT; row++) {
            StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%7.2f |", range.getMax() - row * step));
            for (double y : ys) {
                line.append(Double.isFinite(y) && Math.round((range.getMax() - y) / step) == row ? '*' : ' ');
            }
            chart.append(line.toString().stripTrailing()).append('\n');
        }
        return chart.toString();
    }
}
