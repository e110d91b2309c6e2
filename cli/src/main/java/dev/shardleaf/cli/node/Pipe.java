package dev.shardleaf.cli.node;

import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.node.Message.Kind;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;

/**
 * Carries messages to and from another process. Any thread may send, and one thread receives. A broken or ended stream
 * throws {@link UncheckedIOException}.
 *
 * <pre>
 * | kind: 1 | count: 4 | numbers: 8 each | length: 4 | key | length: 4 | value |
 * </pre>
 */
final class Pipe {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final Kind[] KINDS = Kind.values();

    private final DataInputStream in;
    private final DataOutputStream out;

    Pipe(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_BYTES));
        this.out = new DataOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
    }

    /** Sends a message now, after any that were queued. */
    synchronized void send(Message message) {
        queue(message);
        flush();
    }

    synchronized void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a message when the buffer fills, or with the next {@link #send} or {@link #flush}. */
    @SuppressWarnings("EnumOrdinal") // Both ends run the same jar.
    synchronized void queue(Message message) {
        try {
            out.writeByte(message.kind().ordinal());
            out.writeInt(message.numbers().length);
            for (long number : message.numbers()) {
                out.writeLong(number);
            }
            writeBytes(message.row().key());
            writeBytes(message.row().value());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Message receive() {
        try {
            Kind kind = KINDS[checked(in.readByte(), KINDS.length - 1)];
            long[] numbers = new long[readLength()];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = in.readLong();
            }
            return new Message(kind, numbers, new KeyValue(readBytes(), readBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether the next message has begun to arrive. */
    boolean hasInput() {
        try {
            return in.available() > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void writeBytes(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private byte[] readBytes() throws IOException {
        byte[] bytes = new byte[readLength()];
        in.readFully(bytes);
        return bytes;
    }

    private int readLength() throws IOException {
        return checked(in.readInt(), KeyValue.MAX_VALUE_BYTES);
    }

    /** A JVM that crashes writes its last words to standard output, between our messages. */
    private static int checked(int number, int max) throws StreamCorruptedException {
        if (number < 0 || number > max) {
            throw new StreamCorruptedException("the stream holds something other than a message");
        }
        return number;
    }
}
