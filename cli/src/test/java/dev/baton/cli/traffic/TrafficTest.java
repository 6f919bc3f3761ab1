package dev.baton.cli.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.cli.http.FakeGateway;
import dev.baton.cli.http.FakeGateway.Request;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Shows that the audit notices each way in which a log can break its promise. */
class TrafficTest {
    private enum Fault {
        NONE,
        FORGETS_A_RECORD,
        STORES_A_RECORD_TWICE,
        HANGS_UP_ON_A_WRITER,
        SHOWS_A_RECORD_THAT_IT_LACKS
    }

    private static final Pattern FROM = Pattern.compile("from=(\\d+)");

    private final List<Long> log = new ArrayList<>();
    private final AtomicReference<Fault> next = new AtomicReference<>(Fault.NONE);

    @Test
    void faithfulLogIsClean() throws IOException {
        Audit audit = auditWith(Fault.NONE);

        assertThat(audit.isClean()).isTrue();
        assertThat(audit.written()).isEqualTo(log.size());
    }

    @Test
    void forgottenRecordIsLost() throws IOException {
        assertThat(counts(auditWith(Fault.FORGETS_A_RECORD))).isEqualTo("lost 1, duplicated 0, misread 0, failed 0");
    }

    @Test
    void secondCopyIsDuplicated() throws IOException {
        assertThat(counts(auditWith(Fault.STORES_A_RECORD_TWICE)))
                .isEqualTo("lost 0, duplicated 1, misread 0, failed 0");
    }

    @Test
    void brokenConnectionFailsAndIsNotRetried() throws IOException {
        assertThat(counts(auditWith(Fault.HANGS_UP_ON_A_WRITER)))
                .isEqualTo("lost 0, duplicated 0, misread 0, failed 1");
    }

    @Test
    void phantomIsMisreadAlongWithTheRecordThatItHid() throws IOException {
        assertThat(counts(auditWith(Fault.SHOWS_A_RECORD_THAT_IT_LACKS)))
                .isEqualTo("lost 0, duplicated 0, misread 2, failed 0");
    }

    private static String counts(Audit audit) {
        assertThat(audit.isClean()).isFalse();
        return "lost %d, duplicated %d, misread %d, failed %d"
                .formatted(
                        audit.lost(),
                        audit.duplicated(),
                        audit.misread(),
                        audit.failures().size());
    }

    private Audit auditWith(Fault fault) throws IOException {
        try (FakeGateway gateway = new FakeGateway(this::answer);
                Traffic traffic = new Traffic(gateway.url(), "orders", 2)) {
            traffic.pauseDuring(() -> {
                next.set(fault);
                await().until(() -> next.get() == Fault.NONE);
            });
            return traffic.finish();
        }
    }

    private Optional<Reply> answer(Request request) {
        Matcher from = FROM.matcher(request.target());
        if (from.find()) {
            return ok(page(Integer.parseInt(from.group(1))));
        }
        if (request.method().equals("GET")) {
            return ok("{\"partitions\":[{\"partition\":0,\"leader\":1,\"replicas\":[1],\"isr\":[1]}]}");
        }
        long number = JsonMapper.shared().readTree(request.body()).get("value").asLong();
        int offset = log.size();
        if (!strikes(Fault.FORGETS_A_RECORD)) {
            log.add(number);
        }
        if (strikes(Fault.STORES_A_RECORD_TWICE)) {
            log.add(number);
        }
        return strikes(Fault.HANGS_UP_ON_A_WRITER)
                ? Optional.empty()
                : ok("{\"records\":[{\"offset\":" + offset + "}]}");
    }

    private String page(int from) {
        return IntStream.range(from, log.size())
                .mapToObj(offset -> "{\"offset\":%d,\"value\":%d}"
                        .formatted(offset, strikes(Fault.SHOWS_A_RECORD_THAT_IT_LACKS) ? 0L : log.get(offset)))
                .collect(Collectors.joining(",", "{\"records\":[", "],\"next_offset\":" + log.size() + "}"));
    }

    private boolean strikes(Fault fault) {
        return next.compareAndSet(fault, Fault.NONE);
    }

    private static Optional<Reply> ok(String json) {
        return Optional.of(new Reply(200, json));
    }
}
