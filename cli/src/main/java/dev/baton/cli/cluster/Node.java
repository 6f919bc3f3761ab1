package dev.baton.cli.cluster;

import java.net.URI;
import java.util.List;
import java.util.Optional;

/** A node's place in a plan, whether or not it runs. */
record Node(Role role, int id, int basePort, boolean usesTls, int firstKafkaPort) {
    static final String HOST = "127.0.0.1";
    private static final int RAFT_PORT_OFFSET = 80;

    String name() {
        return role.label() + "-" + id;
    }

    int httpPort() {
        return role.httpPort(basePort, id);
    }

    int raftPort() {
        return basePort + RAFT_PORT_OFFSET + id;
    }

    /** Only a gateway has one. */
    Optional<Integer> kafkaPort() {
        return role == Role.GATEWAY ? Optional.of(firstKafkaPort + id - 1) : Optional.empty();
    }

    Optional<String> kafkaAddress() {
        return kafkaPort().map(port -> HOST + ":" + port);
    }

    List<Integer> ports() {
        return role == Role.CONTROLLER ? List.of(httpPort(), raftPort()) : List.of(httpPort());
    }

    URI url() {
        return URI.create((usesTls ? "https://" : "http://") + HOST + ":" + httpPort());
    }
}
