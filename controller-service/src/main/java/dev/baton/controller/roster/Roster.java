package dev.baton.controller.roster;

import dev.baton.protocol.message.ControllerCall.Member;
import dev.baton.protocol.message.Seat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Who the controllers are, by the Raft log, and where: the settings of a running one may predate a newcomer. */
public record Roster(Quorum listed, Seating seating, Supplier<Map<Integer, String>> announcedUrls) {
    /** None is marked active. */
    public List<Member> members() {
        Set<Integer> silent = seating.silent();
        return seats().stream()
                .map(seat -> new Member(seat.id(), seat.url(), false, silent.contains(seat.id())))
                .toList();
    }

    /** Each with the best URL that is known. This controller's own has its Raft address from the settings too. */
    public List<Seat> seats() {
        return seating.seats().stream().map(this::located).toList();
    }

    private Seat located(Seat seat) {
        if (seat.id() == listed.ownId()) {
            return listed.self().seatedAs(seat.raftId());
        }
        Quorum.Peer peer = listed.members().get(seat.id());
        String url = peer != null && (seat.url().isEmpty() || peer.raftAddress().equals(seat.raftAddress()))
                ? peer.url()
                : seat.url();
        return new Seat(seat.id(), seat.raftId(), announcedUrls.get().getOrDefault(seat.id(), url), seat.raftAddress());
    }
}
