package dev.baton.system.kafka;

import java.nio.ByteBuffer;
import java.io.IOException;

import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ApiKeys;
import java.io.DataOutputStream;
import java.net.Socket;
import java.io.DataInputStream;
import org.apache.kafka.common.utils.Utils;
import java.net.URI;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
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

    @SuppressWarnings("unchecked") // The request's API key decides the reply's class.
    <T extends ApiMessage> T call(ApiMessage request, int version) throws IOException {
        var header = new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "script", ++correlationId);
        byte[] frame = Utils.toArray(
                RequestUtils.serialize(header.data(), header.headerVersion(), request, header.apiVersion()));
        var out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.length);
        out.write(frame);
        var in = new DataInputStream(socket.getInputStream());
        ByteBuffer reply = ByteBuffer.wrap(in.readNBytes(in.readInt()));
        return (T) AbstractResponse.parseResponse(reply, header).data();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
