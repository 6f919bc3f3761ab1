package dev.baton.support.access;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RightPrefixTest {
    /** A script or a claim template with an unset variable must not grant every topic. */
    @Test
    void anEmptyPrefixIsNoRight() {
        assertThat(Right.parse("admin:topic:")).isEmpty();
        assertThat(Right.parse("admin:topic:*")).contains(new Right(Right.Action.ADMIN, Right.Scope.TOPIC, ""));
    }
}
