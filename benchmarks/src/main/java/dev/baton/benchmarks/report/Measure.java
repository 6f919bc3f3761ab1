package dev.baton.benchmarks.report;

/** Something that each round measures once. */
public record Measure(Side side, String name) {
    @Override
    public String toString() {
        return side + "." + name;
    }
}
