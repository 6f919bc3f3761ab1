package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Consumer groups as curl sees them, through two gateways. */
@OnSharedCluster
class GroupsIT {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    private static final String GROUP = "/v1/groups/it.workers";

    private final AtomicInteger requests = new AtomicInteger();

    private Reply post(String path, String json) {
        return cluster.post("gateway-" + (1 + requests.getAndIncrement() % 2), path, json.replace('\'', '"'));
    }

    private JsonNode poll(String member, String more) {
        return post(GROUP + "/poll", "{'topics': ['jobs'], 'member': '" + member + "'" + more + "}")
                .orFail()
                .json();
    }

    private Reply delete(String path) {
        return cluster.call("gateway-1", gateway -> gateway.delete(path));
    }

    private static String receipt(String field, JsonNode poll) {
        return ", '" + field + "': " + poll.get("receipt");
    }

    private static void assertJson(Object actual, String expected) {
        assertThat(actual.toString().strip()).isEqualTo(expected.replace('\'', '"'));
    }

    private static void assertRefused(Reply reply, int status, String code) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        assertThat(reply.json().get("code").asString()).isEqualTo(code);
    }

    @Test
    void twoWorkersShareATopicFromTheirFirstPollToTheGroupsDeletion() {
        cluster.createTopic("jobs", 2, 3);
        post(
                        "/v1/topics/jobs/records",
                        "{'partition': 0, 'timestamp': 5, 'value': 12.50} {'partition': 1, 'value': 'b'}")
                .orFail();
        assertRefused(cluster.get("gateway-1", GROUP), 404, "unknown_group");

        assertThat(post(GROUP + "/poll", "{'topics': ['jobs'], 'member': 'a 1', 'limit': 1}")
                        .body())
                .startsWith(
                        ("{'member':'a 1','assigned':[{'topic':'jobs','partition':0},{'topic':'jobs','partition':1}],"
                                        + "'records':[{'topic':'jobs','partition':0,'offset':0,'timestamp':5,'key':null,"
                                        + "'value':12.50,'encoding':'json','headers':[],'attempt':1}],'receipt':'")
                                .replace('\'', '"'))
                .endsWith("\",\"lost\":[],\"errors\":[]}\n");
        JsonNode both = poll("a 1", "");
        assertThat(both.findValuesAsString("attempt")).containsExactly("2", "1");
        assertJson(poll("b", "").get("assigned"), "[]");
        var waiting = CompletableFuture.supplyAsync(() -> poll("b", ", 'wait': '60s'"));
        assertJson(poll("a 1", "").get("assigned"), "[{'topic':'jobs','partition':0}]");
        assertThat(waiting.join().at("/records/0/value").asString()).isEqualTo("b");

        Reply late = post(GROUP + "/commit", "{'member': 'a 1'" + receipt("receipt", both) + "}");
        assertRefused(late, 409, "not_owner");
        assertJson(late.json().get("lost"), "[{'topic':'jobs','partition':1}]");
        assertJson(
                cluster.get("gateway-2", GROUP).body(),
                "{'name':'it.workers','members':['a 1','b'],'partitions':["
                        + "{'topic':'jobs','partition':0,'member':'a 1','offset':1,'end_offset':1,'lag':0},"
                        + "{'topic':'jobs','partition':1,'member':'b','offset':0,'end_offset':1,'lag':1}]}");
        post(GROUP + "/commit", "{'member': 'b', 'offsets': [{'topic': 'jobs', 'partition': 1, 'offset': 1}]}")
                .orFail();
        post(GROUP + "/commit", "{'member': 'b'}").orFail();
        assertRefused(post(GROUP + "/commit", "{'member': 'stranger'}"), 409, "not_owner");
        assertRefused(post(GROUP + "/commit", "{'member': 'b', 'receipt': 'abc'}"), 400, "invalid_request");
        assertRefused(
                post("/v1/groups/others/commit", "{'member': 'b'" + receipt("receipt", both) + "}"),
                400,
                "invalid_request");

        assertRefused(post(GROUP + "/reset", "{'topic': 'jobs', 'partition': 0, 'to': 2}"), 416, "offset_out_of_range");
        post(GROUP + "/reset", "{'topic': 'jobs', 'to': 'earliest'}").orFail();
        delete("/v1/topics/jobs/partitions/1/records?before=1").orFail();
        delete(GROUP + "/members/b").orFail();
        JsonNode again = poll("a 1", receipt("commit", both));
        assertThat(again.get("lost")).hasSize(2);
        assertThat(again.findValuesAsString("attempt")).containsExactly("1");
        assertThat(again.at("/errors/0/code").asString()).isEqualTo("offset_expired");
        assertThat(again.at("/errors/0/start_offset").asLong()).isEqualTo(1);

        assertThat(cluster.get("gateway-1", "/v1/groups").body()).contains("\"name\":\"it.workers\"");
        assertThat(cluster.get("gateway-1", "/v1/topics").body()).doesNotContain("__groups");
        assertRefused(delete("/v1/topics/__groups"), 400, "invalid_request");
        assertRefused(cluster.get("broker-1", "/v1/topics/__groups/partitions/0/records"), 400, "invalid_request");
        assertRefused(delete(GROUP), 409, "group_active");
        delete(GROUP + "/members/a%201").orFail();
        delete(GROUP).orFail();
        assertRefused(delete(GROUP), 404, "unknown_group");
    }
}
