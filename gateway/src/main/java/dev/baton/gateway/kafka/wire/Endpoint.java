package dev.baton.gateway.kafka.wire;

import dev.baton.protocol.metadata.Metadata;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where Kafka clients are told to find every broker. */
public record Endpoint(String host, int port) {
    /** An octet below 8 reads the same with leading zeros, whether a resolver takes those for octal or not. */
    private static final Pattern SMALL_OCTET = Pattern.compile("(?<![0-9])[0-7](?![0-9])");

    /**
     * The host to name for a broker, in every reply that names one. librdkafka takes brokers whose addresses are the same
     * text for one broker and loses the others' partitions, so it gets another spelling of the host for each.
     */
    public String hostOf(int brokerId, Metadata metadata, KafkaExchange exchange) {
        String software = exchange.clientSoftware();
        return software.contains("rdkafka") || software.startsWith("confluent-kafka")
                ? spelling(metadata.brokers().headMap(brokerId).size())
                : host;
    }

    /** Names differ in the case of their letters, which DNS and TLS ignore, and IPv4 addresses in leading zeros. */
    String spelling(int number) {
        if (number == 0) {
            return host;
        }
        if (host.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}")) {
            String zeros = "0".repeat(number);
            Matcher small = SMALL_OCTET.matcher(host);
            int lastAt = host.lastIndexOf('.') + 1;
            return small.find()
                    ? small.replaceFirst(zeros + "$0")
                    : host.substring(0, lastAt) + "0x" + zeros
                            + Integer.toHexString(Integer.parseInt(host.substring(lastAt)));
        }
        char[] letters = host.toCharArray();
        for (int i = 0, bits = number; i < letters.length; i++) {
            if (Character.isLetter(letters[i])) {
                if ((bits & 1) != 0) {
                    letters[i] = Character.isUpperCase(letters[i])
                            ? Character.toLowerCase(letters[i])
                            : Character.toUpperCase(letters[i]);
                }
                bits >>= 1;
            }
        }
        return new String(letters);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
