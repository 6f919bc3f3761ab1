package dev.baton.gateway.kafka.wire;

/** Where Kafka clients are told to find every broker. */
public record Endpoint(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
