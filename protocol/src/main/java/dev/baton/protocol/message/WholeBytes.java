package dev.baton.protocol.message;

import java.io.OutputStream;
import java.util.Arrays;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;

/** Takes bytes out of a message with one copy. Jackson would gather a long array in pieces, and then join them. */
final class WholeBytes extends ValueDeserializer<byte[]> {
    @Override
    public byte[] deserialize(JsonParser parser, DeserializationContext context) {
        if (!parser.hasToken(JsonToken.VALUE_EMBEDDED_OBJECT)) {
            return (byte[]) context.handleUnexpectedToken(byte[].class, parser);
        }
        var collector = new Collector(context);
        parser.readBinaryValue(collector);
        return collector.bytes;
    }

    /** A parser that reads from an array hands over a value in one piece, unless its sender cut it into chunks. */
    private static final class Collector extends OutputStream {
        private final DeserializationContext context;
        byte[] bytes = new byte[0];

        Collector(DeserializationContext context) {
            this.context = context;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            if (bytes.length > 0) {
                context.reportInputMismatch(byte[].class, "bytes must come in one piece");
            }
            bytes = Arrays.copyOfRange(source, offset, offset + length);
        }
    }
}
