package dev.baton.benchmarks.client;

/**
 * What a writer sends at a time.
 *
 * @param keyed whether each record has a key, one of ten thousand
 */
public record Shape(int records, int valueBytes, boolean keyed) {
    public static final Shape BATCH = new Shape(100, 1024, false);
    public static final Shape KEYED_BATCH = new Shape(100, 1024, true);
    public static final Shape SINGLE = new Shape(1, 200, false);

    static final int KEY_DIGITS = 4;

    static void writeKey(byte[] bytes, int at, long number) {
        for (int digit = KEY_DIGITS - 1; digit >= 0; digit--, number /= 10) {
            bytes[at + digit] = (byte) ('0' + number % 10);
        }
    }
}
