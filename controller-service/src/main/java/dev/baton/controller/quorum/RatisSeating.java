package dev.baton.controller.quorum;

import dev.baton.controller.roster.Seating;
import dev.baton.protocol.message.Seat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer.Division;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and changes the members of the Ratis group, and passes its lead on. */
public final class RatisSeating implements Seating {
    private static final Logger LOG = LoggerFactory.getLogger(RatisSeating.class);

    /** Six of the leader's heartbeats. */
    static final long SILENT_AFTER_MILLIS = 3_000;

    private static final long HAND_OVER_MILLIS = 1_500;

    private final RatisLog log;

    public RatisSeating(RatisLog log) {
        this.log = log;
    }

    /** The URL travels as Ratis's client address, which nothing else here uses. */
    static RaftPeer peerOf(Seat seat) {
        return RaftPeer.newBuilder()
                .setId(seat.raftId())
                .setAddress(seat.raftAddress())
                .setClientAddress(seat.url())
                .build();
    }

    static Seat seatOf(RaftPeer peer) {
        String raftId = peer.getId().toString();
        return new Seat(
                Seat.idOf(raftId), raftId, Objects.requireNonNullElse(peer.getClientAddress(), ""), peer.getAddress());
    }

    @Override
    public boolean isOpen() {
        return log.division().isPresent();
    }

    @Override
    public List<Seat> seats() {
        return log.division().stream()
                .flatMap(member -> member.getRaftConf().getCurrentPeers().stream())
                .map(RatisSeating::seatOf)
                .sorted(Comparator.comparingInt(Seat::id))
                .toList();
    }

    @Override
    public boolean isSettled() {
        return log.division().filter(RatisSeating::isSettled).isPresent();
    }

    @Override
    public Set<Integer> silent() {
        Set<String> seated = seats().stream().map(Seat::raftId).collect(Collectors.toSet());
        return followers()
                .filter(follower -> follower.getLastRpcElapsedTimeMs() > SILENT_AFTER_MILLIS)
                .map(RatisSeating::raftIdOf)
                .filter(seated::contains)
                .map(Seat::idOf)
                .collect(Collectors.toSet());
    }

    @Override
    public void change(List<Seat> from, List<Seat> to, Runnable whenOver) {
        var members = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(from.stream().map(RatisSeating::peerOf).toList())
                .setServersInNewConf(to.stream().map(RatisSeating::peerOf).toList())
                .build();
        log.trust(to);
        log.request(
                server -> server.setConfigurationAsync(
                        new SetConfigurationRequest(ClientId.randomId(), server.getId(), RatisLog.GROUP, 0, members)),
                outcome -> whenOver.run());
    }

    /** If this member leads, has another take over without an election timeout. It waits for that, but not for long. */
    void handOver() {
        Optional<Division> self = log.division();
        Optional<String> successor = followers()
                .filter(follower -> follower.getLastRpcElapsedTimeMs() <= SILENT_AFTER_MILLIS)
                .min(Comparator.comparingLong(ServerRpcProto::getLastRpcElapsedTimeMs))
                .map(RatisSeating::raftIdOf);
        if (self.isEmpty() || successor.isEmpty()) {
            return;
        }
        var request = new TransferLeadershipRequest(
                ClientId.randomId(),
                self.get().getId(),
                RatisLog.GROUP,
                0,
                RaftPeerId.valueOf(successor.get()),
                HAND_OVER_MILLIS);
        try {
            RaftClientReply reply = self.get().getRaftServer().transferLeadership(request);
            if (!reply.isSuccess()) {
                throw reply.getException();
            }
            LOG.info("Handed the lead of the quorum to controller {}", Seat.idOf(successor.get()));
        } catch (IOException failure) {
            LOG.warn("Stopping without a hand-over, so the others must hold an election: {}", failure.getMessage());
        }
    }

    private Stream<ServerRpcProto> followers() {
        return log.member().filter(member -> member.isAlive() && member.isLeader()).stream()
                .flatMap(member -> member.getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream());
    }

    private static String raftIdOf(ServerRpcProto follower) {
        return follower.getId().getId().toStringUtf8();
    }

    private static boolean isSettled(Division member) {
        RaftConfiguration members = member.getRaftConf();
        return members.getPreviousPeers().isEmpty()
                && member.getInfo().getLastAppliedIndex() >= members.getLogEntryIndex();
    }
}
