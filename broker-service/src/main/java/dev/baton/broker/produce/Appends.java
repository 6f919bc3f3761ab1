package dev.baton.broker.produce;

import dev.baton.broker.leader.Leadership;
import dev.baton.broker.leader.Leaderships;
import dev.baton.broker.log.LogStore;
import dev.baton.broker.log.PartitionLog;
import dev.baton.protocol.batch.CorruptBatchException;
import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.Append;
import dev.baton.protocol.message.BrokerCall.Appended;
import dev.baton.protocol.runtime.Responder;
import dev.baton.support.records.Refusals;
import java.nio.ByteBuffer;

/** Serves {@code Append} calls. */
public final class Appends {
    private final Leaderships leaderships;
    private final LogStore store;

    public Appends(Leaderships leaderships, LogStore store) {
        this.leaderships = leaderships;
        this.store = store;
    }

    public void append(Append call, Responder<Appended> responder) {
        Leadership leadership = leaderships.require(call.partition(), call.leaderEpoch());
        RecordBatch batch = parse(call.batch());
        PartitionLog.Admission admission = leadership.log().admit(batch);
        if (admission instanceof PartitionLog.Admission.Duplicate original) {
            answerWhenCommitted(leadership, original.baseOffset(), batch.recordCount(), responder);
        } else if (admission instanceof PartitionLog.Admission.OutOfSequence gap) {
            responder.refuse(ErrorCode.OUT_OF_SEQUENCE.because(gap.reason()));
        } else if (!leadership.hasEnoughReplicas()) {
            responder.refuse(Refusals.notEnoughReplicas(
                    leadership.topic(), call.partition().index()));
        } else if (store.full()) {
            responder.refuse(ErrorCode.DISK_FULL.because(
                    "The disk of this partition's leader is full. Delete a topic, or give the broker more space."));
        } else {
            answerWhenCommitted(leadership, leadership.append(batch), batch.recordCount(), responder);
        }
    }

    private static RecordBatch parse(byte[] bytes) {
        try {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            RecordBatch batch = RecordBatch.read(in);
            if (in.hasRemaining()) {
                throw new CorruptBatchException("more bytes follow it");
            }
            return batch;
        } catch (CorruptBatchException damage) {
            throw ErrorCode.INVALID_REQUEST
                    .because("The batch is not valid: " + damage.getMessage() + ".")
                    .exception();
        }
    }

    private static void answerWhenCommitted(
            Leadership leadership, long baseOffset, int count, Responder<Appended> responder) {
        long end = baseOffset + count;
        Runnable answer = () -> responder.answer(
                leadership.ended()
                        ? ErrorCode.OUTCOME_UNKNOWN
                                .because("The leader changed before the batch was committed.")
                                .result()
                        : Result.ok(new Appended(baseOffset, leadership.copies(end))));
        if (leadership.log().highWatermark() >= end) {
            answer.run();
        } else {
            responder.onAbandoned(leadership.await(end, answer)::cancel);
        }
    }
}
