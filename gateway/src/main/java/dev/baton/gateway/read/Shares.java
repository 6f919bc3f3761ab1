package dev.baton.gateway.read;

import java.util.ArrayList;
import java.util.List;

/** Divides a read's limits among the partitions that have records. */
final class Shares {
    private static final int MAX_PARTITIONS = 256;

    /** Batches come whole, so a page that took two records from each of many long backlogs would fetch far more. */
    private static final int MAX_LONG_BACKLOGS = 8;

    record Backlog(int slot, Position position, long records) {}

    record Share(int slot, Position position, int records, int maxBytes) {}

    private Shares() {}

    /** Gives shares to the first so many backlogs, in their order. The others are first next time. */
    static List<Share> of(List<Backlog> backlogs, WideRequest request) {
        long portion = Math.max(1, request.limit() / Math.min(backlogs.size(), MAX_LONG_BACKLOGS));
        long[] records = new long[Math.min(backlogs.size(), MAX_PARTITIONS)];
        long left = request.limit();
        int served = 0;
        for (; served < records.length && left > 0; served++) {
            records[served] = Math.min(backlogs.get(served).records(), Math.min(portion, left));
            left -= records[served];
        }
        for (int i = 0; i < served; i++) {
            long more = Math.min(backlogs.get(i).records() - records[i], left);
            records[i] += more;
            left -= more;
        }
        long total = request.limit() - left;
        List<Share> shares = new ArrayList<>(served);
        for (int i = 0; i < served; i++) {
            long bytes = Math.max(request.maxBytes() / served, request.maxBytes() * records[i] / total);
            Backlog backlog = backlogs.get(i);
            shares.add(new Share(backlog.slot(), backlog.position(), (int) records[i], (int)
                    Math.max(1, Math.min(bytes, request.maxPartitionBytes()))));
        }
        return shares;
    }
}
