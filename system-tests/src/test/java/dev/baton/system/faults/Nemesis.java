package dev.baton.system.faults;

import dev.baton.cli.cluster.Role;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Inflicts the faults of one round. It learns who leads beforehand, since a hurt cluster may not say. */
final class Nemesis {
    private final Testbed testbed;
    private final SplittableRandom random;
    private final NodeProcess leader;
    private final NodeProcess activeController;

    Nemesis(Testbed testbed, SplittableRandom random) {
        this.testbed = testbed;
        this.random = random;
        leader = testbed.leader(random.nextInt(Testbed.PARTITIONS));
        activeController = testbed.activeController();
    }

    void inflict(Fault fault) throws IOException {
        testbed.journal.note("runner", "begins " + fault.label());
        String victims = switch (fault) {
            case KILL_LEADER -> kill(List.of(leader));
            case KILL_ACTIVE_CONTROLLER -> kill(List.of(activeController));
            case KILL_GATEWAY -> kill(some(testbed.nodes(Role.GATEWAY), 1));
            case KILL_TWO_BROKERS -> kill(some(testbed.nodes(Role.BROKER), 2));
            case KILL_SEVERAL -> kill(some(testbed.nodes(), random.nextInt(2, 5)));
            case KILL_ALL -> kill(testbed.nodes());
            case STOP_LEADER -> each(List.of(leader), NodeProcess::stop);
            case STOP_ANY -> each(some(testbed.nodes(), 1), NodeProcess::stop);
            case FREEZE_LEADER -> each(List.of(leader), NodeProcess::freeze);
            case FREEZE_ACTIVE_CONTROLLER -> each(List.of(activeController), NodeProcess::freeze);
            case FREEZE_SEVERAL -> each(some(testbed.nodes(), random.nextInt(2, 5)), NodeProcess::freeze);
            case ISOLATE_LEADER -> separate(List.of(leader));
            case ISOLATE_ACTIVE_CONTROLLER -> separate(List.of(activeController));
            case CUT_LEADER_FROM_ONE_ROLE -> cutLeaderFromOneRole();
            case CUT_ONE_WAY_AT_RANDOM -> cut(some(testbed.nodes(), 3), some(testbed.nodes(), 3));
            case SPLIT_IN_TWO -> separate(some(testbed.nodes(), random.nextInt(2, 5)));
            case WIPE_BROKER -> wipe(anyBroker());
            case CORRUPT_BROKER -> corrupt(anyBroker());
        };
        testbed.journal.count("faults: " + fault.label(), 1);
        testbed.journal.announce(fault.label() + ": " + victims);
    }

    private String kill(List<NodeProcess> victims) {
        NodeProcess.kill(victims);
        return victims.toString();
    }

    private String each(List<NodeProcess> victims, Consumer<NodeProcess> action) {
        victims.forEach(action);
        return victims.toString();
    }

    private String separate(List<NodeProcess> side) {
        return cutBothWays(
                side,
                testbed.nodes().stream().filter(node -> !side.contains(node)).toList());
    }

    private String cutLeaderFromOneRole() {
        List<NodeProcess> others = testbed.nodes(some(List.of(Role.values()), 1).get(0));
        return switch (random.nextInt(3)) {
            case 0 -> cut(List.of(leader), others);
            case 1 -> cut(others, List.of(leader));
            default -> cutBothWays(List.of(leader), others);
        };
    }

    private String cutBothWays(List<NodeProcess> side, List<NodeProcess> others) {
        cut(others, side);
        return cut(side, others) + " and back";
    }

    private String cut(List<NodeProcess> senders, List<NodeProcess> receivers) {
        senders.forEach(from -> receivers.forEach(to -> testbed.cuts.sever(from, to)));
        return "from " + senders + " to " + receivers;
    }

    private String wipe(NodeProcess broker) throws IOException {
        broker.kill();
        try (Stream<Path> tree = Files.walk(broker.dataDir())) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
        return broker.name;
    }

    /** Under a running broker, or a dead one, whose recovery then meets the damage. */
    private String corrupt(NodeProcess broker) throws IOException {
        boolean dead = random.nextBoolean();
        if (dead) {
            broker.kill();
        }
        List<Path> segments = filesIn(broker.dataDir().toFile())
                .filter(file ->
                        file.toString().endsWith(".log") && file.toFile().length() > 0)
                .sorted()
                .toList();
        List<String> flips = new ArrayList<>();
        for (Path segment : some(segments, random.nextInt(1, 4))) {
            long position = (long) (random.nextDouble() * Files.size(segment));
            int bit = random.nextInt(Byte.SIZE);
            flipBit(segment, position, bit);
            flips.add(broker.dataDir().relativize(segment) + " byte " + position + " bit " + bit);
        }
        return broker + (dead ? ", killed first, " : ", running, ") + flips;
    }

    /** Unlike Files.walk, it bears with a running node that renames a file meanwhile. */
    static Stream<Path> filesIn(File tree) {
        File[] children = tree.listFiles();
        return children == null ? Stream.of(tree.toPath()) : Stream.of(children).flatMap(Nemesis::filesIn);
    }

    static void flipBit(Path path, long position, int bit) throws IOException {
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(position);
            int flipped = file.readUnsignedByte() ^ (1 << bit);
            file.seek(position);
            file.write(flipped);
        }
    }

    private NodeProcess anyBroker() {
        return some(testbed.nodes(Role.BROKER), 1).get(0);
    }

    private <T> List<T> some(List<T> all, int count) {
        List<T> shuffled = new ArrayList<>(all);
        Collections.shuffle(shuffled, new Random(random.nextLong()));
        return shuffled.subList(0, Math.min(count, shuffled.size()));
    }
}
