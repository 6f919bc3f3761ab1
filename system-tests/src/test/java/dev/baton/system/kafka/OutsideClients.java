package dev.baton.system.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.system.process.RealCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;

/** What the tests of unmodified clients share: the cluster, its view over HTTP, and the clients' processes. */
abstract class OutsideClients {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    Programs programs;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        programs = new Programs(folder);
    }

    @AfterEach
    void endClientsAndTheirGroups() {
        programs.close();
        for (JsonNode group : get("/v1/groups").get("groups")) {
            String name = UriUtils.encodePathSegment(group.get("name").asString(), UTF_8);
            cluster.call("gateway-1", gateway -> gateway.delete("/v1/groups/" + name));
        }
    }

    static String address() {
        return Programs.checked(cluster.entry("gateway-1").path("kafka").asString());
    }

    static JsonNode get(String path) {
        return cluster.get("gateway-1", path).orFail().json();
    }

    static void write(int partition, String records) {
        cluster.post("gateway-1", "/v1/topics/orders/partitions/" + partition + "/records", records)
                .orFail();
    }

    static List<JsonNode> records(int partition) {
        return get("/v1/topics/orders/partitions/" + partition + "/records?from=earliest&limit=1000")
                .get("records")
                .valueStream()
                .toList();
    }

    /** In the order of the partitions, without those that have none. */
    static List<Long> offsetsOf(String group) {
        return get("/v1/groups/" + group)
                .get("partitions")
                .valueStream()
                .map(partition -> partition.get("offset"))
                .filter(JsonNode::isNumber)
                .map(JsonNode::asLong)
                .toList();
    }

    /** A record as {@code key=value [header=value]}. */
    static String text(JsonNode record) {
        return record.get("key").asString() + "=" + record.get("value").asString() + " "
                + record.get("headers")
                        .valueStream()
                        .map(header -> header.get("key").asString() + "="
                                + header.get("value").asString())
                        .toList();
    }

    static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }
}
