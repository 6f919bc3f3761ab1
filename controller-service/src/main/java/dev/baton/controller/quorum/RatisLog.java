package dev.baton.controller.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.controller.commit.LogListener;
import dev.baton.controller.commit.MetadataLog;
import dev.baton.controller.folder.DataFolder;
import dev.baton.controller.roster.Quorum;
import dev.baton.protocol.message.Wire;
import dev.baton.protocol.metadata.Delta;
import dev.baton.protocol.runtime.Scheduler;
import dev.baton.support.node.BadSettingException;
import dev.baton.support.node.NodeTrust;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The metadata log on Ratis. Requests go straight to this process's own member, so no client retries them. */
public final class RatisLog implements MetadataLog, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(RatisLog.class);
    private static final RaftGroupId GROUP =
            RaftGroupId.valueOf(UUID.nameUUIDFromBytes("baton-controllers".getBytes(UTF_8)));

    private record Running(
            RaftServer server, DivisionInfo info, MetadataMachine machine, NodeFeed feed, AppliedMark mark) {}

    private final Quorum quorum;
    private final InetAddress listenAddress;
    private final NodeTrust trust;
    private final DataFolder folder;
    private final Scheduler scheduler;
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();

    /** Even Ratis's asynchronous calls wait for its locks, which the node's thread must not. */
    private final ExecutorService submitter = Executors.newSingleThreadExecutor(task -> {
        var thread = new Thread(task, "quorum");
        thread.setDaemon(true);
        return thread;
    });

    private volatile @Nullable Running running;
    private volatile boolean closed;

    public RatisLog(Quorum quorum, InetAddress listenAddress, NodeTrust trust, DataFolder folder, Scheduler scheduler) {
        this.quorum = quorum;
        this.listenAddress = listenAddress;
        this.trust = trust;
        this.folder = folder;
        this.scheduler = scheduler;
    }

    /** Opens the log and joins the quorum. It reads the disk, but waits for no other member. */
    synchronized void start(LogListener listener) throws IOException {
        if (closed) {
            return;
        }
        Path logFolder = folder.raftFolder().resolve(GROUP.getUuid() + "/current");
        Path votes = logFolder.resolve("raft-meta");
        if (folder.snapshotIndex().isPresent() && !Files.exists(votes)) {
            throw DataFolder.damaged(votes + " is missing.");
        }
        // Ratis would otherwise end the process itself when its port is taken.
        ExitUtils.disableSystemExit();
        var feed = new NodeFeed(scheduler, listener, this::member);
        var mark = new AppliedMark(folder, logFolder);
        var machine = new MetadataMachine(new Snapshots(folder), mark, feed, () -> submitter.execute(this::close));
        RaftServer server = RaftServer.newBuilder()
                .setServerId(peerId(quorum.ownId()))
                .setGroup(group())
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setProperties(RatisTuning.of(quorum, listenAddress, folder.raftFolder()))
                .setParameters(RaftSecurity.parameters(quorum, trust, DurableVotes.keepIn(logFolder, quorum)))
                .setStateMachine(machine)
                .build();
        try {
            server.start();
        } catch (IOException | RuntimeException failure) {
            server.close();
            mark.close();
            throw failure instanceof ExitUtils.ExitException ? cannotListen() : new CompletionException(failure);
        }
        running = new Running(server, server.getDivision(GROUP).getInfo(), machine, feed, mark);
        feed.start();
    }

    @Override
    public void append(Delta delta, Consumer<Outcome> then) {
        submit(
                RaftClientRequest.writeRequestType(),
                () -> Message.valueOf(UnsafeByteOperations.unsafeWrap(Wire.encode(delta))),
                then);
    }

    @Override
    public void confirm(Consumer<Outcome> then) {
        submit(RaftClientRequest.readRequestType(), () -> Message.EMPTY, then);
    }

    @Override
    public synchronized void close() {
        closed = true;
        Running member = running;
        if (member != null) {
            member.feed().roleMayHaveChanged();
            try {
                member.server().close();
            } catch (IOException failure) {
                LOG.warn("The Raft member did not close cleanly", failure);
            }
            member.mark().close();
        }
    }

    /** Whether the member has stopped for good, which Ratis makes it do when a record cannot be applied. */
    boolean isClosed() {
        return closed || member().filter(info -> !info.isAlive()).isPresent();
    }

    /** Empty before the start and after the close. */
    Optional<DivisionInfo> member() {
        return closed ? Optional.empty() : Optional.ofNullable(running).map(Running::info);
    }

    long metadataVersion() {
        Running member = running;
        return member == null ? 0 : member.machine().metadataVersion();
    }

    private void submit(RaftClientRequest.Type type, Supplier<Message> message, Consumer<Outcome> then) {
        CompletableFuture<RaftClientReply> reply =
                CompletableFuture.supplyAsync(message, submitter).thenCompose(content -> send(type, content));
        var unused = reply.whenComplete((answer, failure) -> {
            boolean done = failure == null && answer.isSuccess();
            if (!done) {
                LOG.debug("Ratis did not confirm a request", failure != null ? failure : answer.getException());
            }
            scheduler.execute(() -> then.accept(done ? Outcome.DONE : Outcome.IN_DOUBT));
        });
    }

    private CompletableFuture<RaftClientReply> send(RaftClientRequest.Type type, Message message) {
        try {
            return requireNonNull(running)
                    .server()
                    .submitClientRequestAsync(RaftClientRequest.newBuilder()
                            .setClientId(clientId)
                            .setCallId(callIds.incrementAndGet())
                            .setServerId(peerId(quorum.ownId()))
                            .setGroupId(GROUP)
                            .setType(type)
                            .setMessage(message)
                            .build());
        } catch (IOException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private BadSettingException cannotListen() {
        return new BadSettingException(
                "Cannot listen on the Raft port " + quorum.self().raftPort() + " of " + listenAddress.getHostAddress()
                        + ".",
                "Stop the process that uses it, or correct baton.quorum.");
    }

    private RaftGroup group() {
        return RaftGroup.valueOf(
                GROUP,
                quorum.members().values().stream()
                        .map(peer -> RaftPeer.newBuilder()
                                .setId(peerId(peer.id()))
                                .setAddress(peer.raftAddress())
                                .build())
                        .toList());
    }

    private static RaftPeerId peerId(int id) {
        return RaftPeerId.valueOf(Integer.toString(id));
    }
}
