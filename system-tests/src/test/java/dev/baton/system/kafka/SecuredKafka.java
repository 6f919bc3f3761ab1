package dev.baton.system.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's Java clients over SASL_SSL, for a test that has a cluster with tokens and TLS. */
public record SecuredKafka(String address, Path ca) {
    public void write(String token, String topic, String value) throws Exception {
        try (var producer = new KafkaProducer<>(config(token), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, value)).get();
        }
    }

    public void assertRefuses(String token) {
        try (Admin admin = Admin.create(config(token))) {
            assertThatThrownBy(admin.listTopics().names()::get)
                    .cause()
                    .isInstanceOf(SaslAuthenticationException.class)
                    .hasMessageContaining("This token is not known here");
        }
    }

    private Map<String, Object> config(String token) {
        return Map.of(
                "bootstrap.servers",
                address,
                "security.protocol",
                "SASL_SSL",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                ca.toString(),
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"token\" password=\""
                        + token + "\";");
    }
}
