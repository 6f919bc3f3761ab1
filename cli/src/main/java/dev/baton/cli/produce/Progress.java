package dev.baton.cli.produce;

import dev.baton.cli.output.Terminal;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;

/** Standard error during a load: notes, and on a terminal a bar that is drawn over itself. */
final class Progress {
    private static final int BAR_WIDTH = 30;
    private static final Duration REDRAW = Duration.ofMillis(100);

    private final PrintWriter err;
    private final boolean drawn;
    private long dueNanos = System.nanoTime();
    private int shownWidth;

    Progress(PrintWriter err, boolean drawn) {
        this.err = err;
        this.drawn = drawn;
    }

    void show(String stage, double fraction, long records) {
        int percent = (int) Math.max(0, Math.min(100, fraction * 100));
        String bar = "#".repeat(percent * BAR_WIDTH / 100);
        draw(String.format(Locale.ROOT, "%-8s [%-30s] %3d%%  %,d records", stage, bar, percent, records));
    }

    /** For input whose length is not known. */
    void show(long records) {
        draw(String.format(Locale.ROOT, "Writing  %,d records", records));
    }

    synchronized void note(String sentence) {
        clear();
        err.println("baton: " + Terminal.harmless(sentence));
    }

    synchronized void clear() {
        if (shownWidth > 0) {
            err.print("\r" + " ".repeat(shownWidth) + "\r");
            err.flush();
            shownWidth = 0;
        }
    }

    private synchronized void draw(String line) {
        if (drawn && System.nanoTime() - dueNanos >= 0) {
            dueNanos = System.nanoTime() + REDRAW.toNanos();
            err.print("\r" + line + " ".repeat(Math.max(0, shownWidth - line.length())));
            err.flush();
            shownWidth = line.length();
        }
    }
}
