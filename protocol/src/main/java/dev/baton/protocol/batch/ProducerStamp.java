package dev.baton.protocol.batch;

/** Names a batch among those of its producer, so that a replica knows a resend. The sequence is its first record's. */
public record ProducerStamp(long producerId, short epoch, int sequence) {
    /** The stamp of the batch that follows this one. Sequences wrap to zero, as Kafka's do. */
    public ProducerStamp after(int recordCount) {
        return new ProducerStamp(producerId, epoch, (sequence + recordCount) & Integer.MAX_VALUE);
    }
}
