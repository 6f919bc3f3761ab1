package dev.baton.controller.quorum;

import dev.baton.controller.folder.SealedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptor;
import org.apache.ratis.thirdparty.io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * Lets no vote leave before it is on disk. Ratis renames its vote file into place without an fsync of the folder, so
 * after a power loss a member could vote twice in a term.
 */
final class DurableVotes {

    /** The hook on outgoing calls is one for the whole process, which may hold several members. */
    private static final Map<String, Path> FOLDERS = new ConcurrentHashMap<>();

    private DurableVotes() {}

    /** Covers the member's votes for itself. The interceptor that it returns covers those for others. */
    static ServerInterceptor keepIn(Path logFolder, String raftId) {
        FOLDERS.put(raftId, logFolder);
        return new BeforeReply(logFolder);
    }

    private static void sync(Path logFolder) {
        try {
            SealedFile.sync(logFolder);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static final class BeforeRequest implements ClientInterceptor {
        @Override
        public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
            return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                @Override
                public void sendMessage(Q message) {
                    if (message instanceof RequestVoteRequestProto request) {
                        String fromId =
                                request.getServerRequest().getRequestorId().toStringUtf8();
                        // The hook also sees channels that belong to no member.
                        Optional.ofNullable(FOLDERS.get(fromId)).ifPresent(DurableVotes::sync);
                    }
                    super.sendMessage(message);
                }
            };
        }
    }

    private record BeforeReply(Path logFolder) implements ServerInterceptor {
        @Override
        public <Q, A> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
            var syncing = new SimpleForwardingServerCall<Q, A>(call) {
                @Override
                public void sendMessage(A message) {
                    if (message instanceof RequestVoteReplyProto) {
                        sync(logFolder);
                    }
                    super.sendMessage(message);
                }
            };
            return next.startCall(syncing, headers);
        }
    }
}
