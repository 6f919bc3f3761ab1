package dev.baton.gateway.kafka.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EndpointTest {
    @Test
    void eachBrokerGetsItsOwnSpellingOfTheSameHost() {
        assertThat(spellings("lb-1.example"))
                .containsExactly("lb-1.example", "Lb-1.example", "lB-1.example", "LB-1.example");
        assertThat(spellings("127.0.0.1")).containsExactly("127.0.0.1", "127.00.0.1", "127.000.0.1", "127.0000.0.1");
        assertThat(spellings("10.20.30.40"))
                .containsExactly("10.20.30.40", "10.20.30.0x028", "10.20.30.0x0028", "10.20.30.0x00028");
    }

    private static Stream<String> spellings(String host) {
        return IntStream.range(0, 4).mapToObj(new Endpoint(host, 9092)::spelling);
    }
}
