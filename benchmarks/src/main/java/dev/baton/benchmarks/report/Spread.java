package dev.baton.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** The rounds' values of one measure. */
record Spread(double median, double min, double max) {
    static Spread of(List<Double> values) {
        double[] sorted = values.stream().mapToDouble(value -> value).sorted().toArray();
        int last = sorted.length - 1;
        return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }

    /** Three digits, which is more than two runs agree on. */
    static String round(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    @Override
    public String toString() {
        return min == max ? round(median) : round(median) + " (" + round(min) + " to " + round(max) + ")";
    }
}
