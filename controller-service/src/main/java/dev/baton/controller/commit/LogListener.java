package dev.baton.controller.commit;

import dev.baton.protocol.metadata.Delta;
import dev.baton.protocol.metadata.Metadata;
import java.util.OptionalInt;

/** What a {@link MetadataLog} tells its member, in order and on the node's thread. */
public interface LogListener {

    /** The log's next record. It is skipped unless its version is exactly the next. */
    void committed(Delta delta);

    /** Stands for all the records up to the snapshot's version. */
    void restored(Metadata snapshot);

    /** This member leads the log, and has been given every record that earlier leaders committed. */
    void becameActive();

    /** This member does not lead the log. Said again whenever it learns who does. */
    void becameStandby(OptionalInt activeId);
}
