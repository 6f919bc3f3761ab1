package dev.baton.protocol.message;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

/**
 * The fields of messages that hold bytes, which Jackson would copy several times. An array is read with one copy. A buffer
 * is read as a view of the message.
 */
final class ByteFields {
    private ByteFields() {}

    static JacksonModule module() {
        return new SimpleModule("bytes")
                .addSerializer(byte[].class, new Writer<>(ByteBuffer::wrap))
                .addSerializer(ByteBuffer.class, new Writer<>(ByteBuffer::slice))
                .addDeserializer(byte[].class, new Reader<>(ByteFields::copy))
                .addDeserializer(ByteBuffer.class, new Reader<>(view -> view));
    }

    private static byte[] copy(ByteBuffer view) {
        return Arrays.copyOfRange(view.array(), view.arrayOffset(), view.arrayOffset() + view.limit());
    }

    private static final class Writer<T> extends ValueSerializer<T> {
        private final Function<T, ByteBuffer> toView;

        Writer(Function<T, ByteBuffer> toView) {
            this.toView = toView;
        }

        @Override
        public void serialize(T value, JsonGenerator generator, SerializationContext context) {
            ByteBuffer view = toView.apply(value);
            if (view.limit() >= Pieces.SHARED_BYTES && generator.streamWriteOutputTarget() instanceof Pieces pieces) {
                generator.writeBinary(new byte[0]).flush();
                pieces.replaceEmptyField(view);
            } else {
                generator.writeBinary(view.array(), view.arrayOffset(), view.limit());
            }
        }
    }

    private static final class Reader<T> extends ValueDeserializer<T> {
        private final Function<ByteBuffer, T> fromView;

        Reader(Function<ByteBuffer, T> fromView) {
            this.fromView = fromView;
        }

        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.VALUE_EMBEDDED_OBJECT)) {
                return context.reportInputMismatch(byte[].class, "bytes are expected");
            }
            var finder = new Finder(context);
            parser.readBinaryValue(finder);
            return fromView.apply(finder.view);
        }
    }

    /** A parser that reads from an array hands over a value where it lies, unless its sender cut it into chunks. */
    private static final class Finder extends OutputStream {
        private final DeserializationContext context;
        ByteBuffer view = ByteBuffer.allocate(0);

        Finder(DeserializationContext context) {
            this.context = context;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            if (view.hasRemaining()) {
                context.reportInputMismatch(byte[].class, "bytes must come in one piece");
            }
            view = ByteBuffer.wrap(source).slice(offset, length);
        }
    }
}
