package dev.baton.system.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One finished call on a file or a socket, from the output of {@code strace -ff -ttt -T -y}. */
record SystemCall(String node, String name, String target, String arguments, long beganMicros, long endedMicros) {
    private static final Pattern SUCCEEDED =
            Pattern.compile("(\\d+)\\.(\\d{6}) (\\w+)\\(\\d+<([^>]*)>(.*)\\) += \\d+[^<]*<(\\d+)\\.(\\d{6})>");

    /** Reads the files of all of a node's threads, and orders their calls by when they began. */
    static List<SystemCall> read(Path traces, String node) throws IOException {
        List<SystemCall> calls = new ArrayList<>();
        try (Stream<Path> files = Files.list(traces)) {
            for (Path file : files.filter(each -> each.getFileName().toString().startsWith(node + "."))
                    .toList()) {
                Files.readAllLines(file).stream()
                        .map(SUCCEEDED::matcher)
                        .filter(Matcher::matches)
                        .forEach(line -> calls.add(of(node, line)));
            }
        }
        calls.sort(Comparator.comparingLong(SystemCall::beganMicros));
        return calls;
    }

    boolean isSync() {
        return name.equals("fsync") || name.equals("fdatasync");
    }

    private static SystemCall of(String node, Matcher line) {
        long began = Long.parseLong(line.group(1) + line.group(2));
        long took = Long.parseLong(line.group(6) + line.group(7));
        return new SystemCall(node, line.group(3), line.group(4), line.group(5), began, began + took);
    }
}
