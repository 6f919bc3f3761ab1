package dev.baton.cli.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.output.Terminal;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** Prints one record a line, until the limit is reached or nobody reads any more. */
final class Printer {
    enum Style {
        VALUE,
        RECORD,
        RAW
    }

    private static final int PAGE_RECORDS = 5_000;
    /** JSON has these only between tokens. */
    private static final Pattern LAYOUT = Pattern.compile("[\r\n\t][\r\n\t ]*");

    private final OutputStream out;
    private final Style style;
    private final boolean onTerminal;
    private long left;

    Printer(OutputStream out, Style style, long limit, boolean onTerminal) {
        this.out = new BufferedOutputStream(out, 1 << 16);
        this.style = style;
        this.left = limit;
        this.onTerminal = onTerminal;
    }

    /** How many records to ask for next; none when it is done. */
    int wanted() {
        return (int) Math.min(left, PAGE_RECORDS);
    }

    /** Returns whether they have all left this process. */
    boolean print(List<Page.Entry> records) {
        try {
            for (Page.Entry record : records) {
                byte[] line = line(record);
                out.write(
                        onTerminal ? Terminal.harmless(new String(line, UTF_8)).getBytes(UTF_8) : line);
                out.write('\n');
            }
            out.flush();
            left -= records.size();
            return true;
        } catch (IOException failed) {
            if (!String.valueOf(failed.getMessage()).contains("Broken pipe")) {
                throw Failure.of("Cannot write the output: " + failed.getMessage());
            }
            left = 0;
            return false;
        }
    }

    private byte[] line(Page.Entry record) {
        if (style == Style.RAW
                && !record.encoding().equals("json")
                && record.value().startsWith("\"")) {
            String text = JsonMapper.shared().readValue(record.value(), String.class);
            return record.encoding().equals("base64") ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
        }
        String json = style == Style.RECORD ? record.whole() : record.value();
        boolean laidOut = json.indexOf('\n') >= 0 || json.indexOf('\r') >= 0 || json.indexOf('\t') >= 0;
        return (laidOut ? LAYOUT.matcher(json).replaceAll("") : json).getBytes(UTF_8);
    }
}
