package dev.baton.system.faults;

import dev.baton.cli.cluster.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What a healed cluster owes: leaders, full ISRs, acknowledged writes, identical replicas, and every record. */
final class Progress {
    private static final int PAGE_RECORDS = 5_000;

    private final Testbed testbed;
    private final Workload workload;
    private final Journal journal;

    Progress(Testbed testbed, Workload workload) {
        this.testbed = testbed;
        this.workload = workload;
        this.journal = testbed.journal;
    }

    /** The clients go on meanwhile. */
    void demand() {
        testbed.heal();
        workload.awaitWrites();
        awaitIdenticalReplicas();
        long records = 0;
        for (int partition = 0; partition < Testbed.PARTITIONS; partition++) {
            records += readUpTo(partition, workload.history.committedEnd(Client.label(partition)))
                    .size();
        }
        journal.count("checks of the whole log", 1);
        journal.announce("Whole: full ISRs, identical replicas, " + records + " records read back");
    }

    /** Ends the clients, so that nothing that they were ever shown can lie beyond the last read. */
    void demandAtTheEnd() {
        testbed.heal();
        workload.awaitWrites();
        workload.finish();
        awaitIdenticalReplicas();
        for (int partition = 0; partition < Testbed.PARTITIONS; partition++) {
            String label = Client.label(partition);
            List<String> log = readUpTo(partition, workload.history.committedEnd(label));
            workload.history.finalLog(label, 0, log);
            journal.count("records in the final log", log.size());
        }
        journal.throwAnyFailure();
    }

    private void awaitIdenticalReplicas() {
        journal.await(() -> lackingPartition()
                .or(this::difference)
                .or(this::lackingPartition)
                .or(this::lackingGroups));
    }

    /** No topic route shows the groups topic, but the cluster's counts include it. */
    private Optional<String> lackingGroups() {
        JsonNode cluster = testbed.ask(gateway -> gateway.get("/v1/cluster"));
        return cluster.get("under_replicated_partitions").asInt() == 0
                ? Optional.empty()
                : Optional.of("some partition lacks a replica: " + cluster);
    }

    private Optional<String> lackingPartition() {
        return testbed.partitions().stream()
                .filter(row -> !row.path("leader").isInt()
                        || row.get("isr").size() < row.get("replicas").size())
                .map(row -> "a partition lacks a leader or a replica: " + row)
                .findFirst();
    }

    private Optional<String> difference() {
        JsonNode verdict = testbed.ask(gateway -> gateway.post(Testbed.TOPIC + "/verify", ""));
        return verdict.get("identical").asBoolean() ? Optional.empty() : Optional.of("the replicas differ: " + verdict);
    }

    private List<String> readUpTo(int partition, long endOffset) {
        List<String> log = new ArrayList<>();
        try (Client client = new Client(testbed.node(Role.GATEWAY, 1), workload.history, journal)) {
            journal.await(() -> {
                List<String> page;
                do {
                    page = client.read(partition, log.size(), PAGE_RECORDS, Duration.ofSeconds(30))
                            .orElse(List.of());
                    log.addAll(page);
                } while (!page.isEmpty() && log.size() < endOffset);
                return log.size() >= endOffset
                        ? Optional.empty()
                        : Optional.of("partition %d reached %d, but reads stop at %d"
                                .formatted(partition, endOffset, log.size()));
            });
        }
        return log;
    }
}
