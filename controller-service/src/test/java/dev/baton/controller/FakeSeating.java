package dev.baton.controller;

import dev.baton.controller.roster.Quorum;
import dev.baton.controller.roster.Seating;
import dev.baton.protocol.message.Seat;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Members that change as soon as they are asked to. */
public final class FakeSeating implements Seating {
    private final Set<Integer> silent = new HashSet<>();
    private List<Seat> seats;

    public FakeSeating(Quorum founders) {
        seats = founders.members().values().stream()
                .map(peer -> peer.seatedAs(Integer.toString(peer.id())))
                .toList();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public List<Seat> seats() {
        return seats;
    }

    @Override
    public boolean isSettled() {
        return true;
    }

    @Override
    public Set<Integer> silent() {
        return silent;
    }

    @Override
    public void change(List<Seat> from, List<Seat> to, Runnable whenOver) {
        seats = to.stream().sorted(Comparator.comparingInt(Seat::id)).toList();
        whenOver.run();
    }
}
