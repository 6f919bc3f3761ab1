package dev.baton.broker.disk;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A folder's names. Until it is synced, a power loss may undo any change to them, whatever their order. */
final class MemoryFolder implements MemoryNode {
    private final SortedMap<String, MemoryNode> cached = new TreeMap<>();
    private final SortedMap<String, MemoryNode> durable = new TreeMap<>();
    private final List<Consumer<Map<String, MemoryNode>>> unsynced = new ArrayList<>();

    MemoryNode get(String name) {
        return cached.get(name);
    }

    List<String> names() {
        return List.copyOf(cached.keySet());
    }

    void add(String name, MemoryNode node) {
        change(names -> names.put(name, node));
    }

    void remove(String name) {
        change(names -> names.remove(name));
    }

    void rename(String from, String to) {
        MemoryNode node = cached.get(from);
        change(names -> {
            names.remove(from);
            names.put(to, node);
        });
    }

    /** Removes the name for good, and makes no other change durable. */
    void destroy(String name) {
        cached.remove(name);
        durable.remove(name);
        unsynced.replaceAll(change -> change.andThen(names -> names.remove(name)));
    }

    @Override
    public long usedBytes() {
        return cached.values().stream().mapToLong(MemoryNode::usedBytes).sum();
    }

    @Override
    public void sync() {
        unsynced.forEach(change -> change.accept(durable));
        unsynced.clear();
    }

    @Override
    public void losePower(RandomGenerator random) {
        unsynced.removeIf(change -> random.nextBoolean());
        sync();
        cached.clear();
        cached.putAll(durable);
        cached.values().forEach(node -> node.losePower(random));
    }

    private void change(Consumer<Map<String, MemoryNode>> change) {
        change.accept(cached);
        unsynced.add(change);
    }
}
