package dev.baton.controller.quorum;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the real Raft members that a test starts, and stops them after it. */
abstract class AmongMembers {
    final ConditionFactory soon;

    @TempDir
    Path root;

    final List<RaftMember> started = new ArrayList<>();
    List<String> members;

    AmongMembers(Duration patience) {
        soon = await().atMost(patience);
    }

    @AfterEach
    void stopAll() throws IOException {
        for (RaftMember member : started) {
            member.close();
        }
    }

    RaftMember keep(RaftMember member) {
        started.add(member);
        return member;
    }

    RaftMember active() {
        return soon.until(() -> started.stream().filter(member -> member.active).findFirst(), Optional::isPresent)
                .orElseThrow();
    }
}
