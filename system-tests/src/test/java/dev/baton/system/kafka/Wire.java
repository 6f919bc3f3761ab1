package dev.baton.system.kafka;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.utils.Utils;

/** One connection that sends requests as they are, for the error codes that clients hide or never provoke. */
final class Wire implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;

    private final Socket socket;
    private int correlationId;

    Wire(String address) throws IOException {
        URI parts = URI.create("tcp://" + Programs.checked(address));
        socket = new Socket(parts.getHost(), parts.getPort());
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
    }

    <T extends ApiMessage> T call(Class<T> replyType, ApiMessage request, int version) throws IOException {
        var header = new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "script", ++correlationId);
        byte[] frame = Utils.toArray(
                RequestUtils.serialize(header.data(), header.headerVersion(), request, header.apiVersion()));
        var out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.length);
        out.write(frame);
        var in = new DataInputStream(socket.getInputStream());
        ByteBuffer reply = ByteBuffer.wrap(in.readNBytes(in.readInt()));
        return replyType.cast(AbstractResponse.parseResponse(reply, header).data());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
