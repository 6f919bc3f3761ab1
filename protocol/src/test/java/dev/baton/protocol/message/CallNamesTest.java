package dev.baton.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallNamesTest {
    /** The compiler allows one name in two families, and a receiver would then take one call for the other. */
    @Test
    void noTwoCallsShareANameOnTheWire() {
        assertThat(kindsOf(Call.class).map(Class::getSimpleName))
                .contains("Append", "Checkup")
                .doesNotHaveDuplicates();
    }

    private static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses())
                        .flatMap(CallNamesTest::kindsOf)
                        .distinct()
                : Stream.of(type);
    }
}
