package dev.baton.controller.roster;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.ControllerCall.Introduce;
import dev.baton.protocol.message.ControllerCall.Introduction;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.runtime.Environment;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Learns the storage id of every member before this one first votes. Raft is safe only while members remember their
 * votes and their logs, and one that lost its disk comes back under the same name: the roster tells it apart. Runs on
 * the node's thread.
 */
public final class RollCall {

    private static final Logger LOG = LoggerFactory.getLogger(RollCall.class);
    private static final long TIMEOUT_MILLIS = 1_000;
    private static final long PAUSE_MILLIS = 100;

    public sealed interface Verdict {
        record Admitted(Map<Integer, Id> roster) implements Verdict {}

        record Barred(String reason) implements Verdict {}
    }

    private final Environment environment;
    private final Quorum quorum;
    private final Id storageId;
    private final Supplier<Map<Integer, Id>> storedRoster;

    public RollCall(Environment environment, Quorum quorum, Id storageId, Supplier<Map<Integer, Id>> storedRoster) {
        this.environment = environment;
        this.quorum = quorum;
        this.storageId = storageId;
        this.storedRoster = storedRoster;
    }

    public Introduction introduction() {
        return new Introduction(quorum.ownId(), storageId, storedRoster.get());
    }

    /** Asks the peers, of which there must be some, for as long as it takes. */
    public void begin(Consumer<Verdict> then) {
        LOG.info("The data folder is new. Waiting to hear from all of the controllers {}", quorum.urls());
        askPeers(Map.of(), then);
    }

    private void askPeers(Map<Integer, Id> heardBefore, Consumer<Verdict> then) {
        SortedMap<Integer, Result<Introduction>> results = new TreeMap<>();
        for (Quorum.Peer peer : quorum.peers()) {
            environment.network().call(peer.url(), new Introduce(), TIMEOUT_MILLIS, result -> {
                results.put(peer.id(), result);
                if (results.size() == quorum.peers().size()) {
                    conclude(results, heardBefore, then);
                }
            });
        }
    }

    private void conclude(
            SortedMap<Integer, Result<Introduction>> results, Map<Integer, Id> heardBefore, Consumer<Verdict> then) {
        SortedMap<Integer, Introduction> answers = new TreeMap<>();
        results.forEach((id, result) -> result.match(answer -> answers.put(id, answer), unanswered -> {}));
        Map<Integer, Id> heard = new TreeMap<>(Map.of(quorum.ownId(), storageId));
        Map<Integer, Id> finished = Map.of();
        for (var answer : answers.entrySet()) {
            Optional<String> objection = objection(answer.getKey(), answer.getValue());
            if (objection.isPresent()) {
                then.accept(new Verdict.Barred(objection.get()));
                return;
            }
            heard.put(answer.getKey(), answer.getValue().storageId());
            finished = finished.isEmpty() ? answer.getValue().roster() : finished;
        }
        if (!finished.isEmpty()) {
            then.accept(new Verdict.Admitted(finished));
        } else if (heard.size() == quorum.members().size() && heard.equals(heardBefore)) {
            // Only a second round shows that no peer had started with the predecessor of a folder named in the first.
            then.accept(new Verdict.Admitted(heard));
        } else {
            environment.scheduler().after(PAUSE_MILLIS, () -> askPeers(heard, then));
        }
    }

    private Optional<String> objection(int peerId, Introduction answer) {
        Map<Integer, Id> roster = answer.roster();
        if (answer.controllerId() != peerId) {
            return Optional.of("Controller " + answer.controllerId() + " answers at the address of controller " + peerId
                    + ". Give every controller the same baton.quorum.");
        }
        if (!roster.isEmpty() && !roster.keySet().equals(quorum.members().keySet())) {
            return Optional.of("Controller " + peerId + " belongs to a quorum of " + new TreeSet<>(roster.keySet())
                    + ". Give every controller the baton.quorum that it was founded with.");
        }
        if (!roster.isEmpty() && !storageId.equals(roster.get(quorum.ownId()))) {
            return Optional.of(
                    "Controller " + quorum.ownId() + " joined the quorum with another data folder (storage id "
                            + roster.get(quorum.ownId()) + ", says controller " + peerId + "), and this one is new."
                            + " A controller that lost its disk must not vote as its old self."
                            + " Point baton.data-dir at the original folder, or leave this controller stopped.");
        }
        return Optional.empty();
    }
}
