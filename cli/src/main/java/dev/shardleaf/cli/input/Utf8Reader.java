package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Decodes strict UTF-8 and drops a byte order mark. The JDK's readers throw as soon as a bad byte enters their buffer,
 * many lines early. This one first hands over all that precedes it, so the parser knows the line when it fails.
 */
final class Utf8Reader extends Reader {
    private static final int BUFFER_SIZE = 1 << 16;
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    private final ReadableByteChannel channel;
    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private boolean started;
    private boolean ended;

    Utf8Reader(ReadableByteChannel channel) {
        this.channel = channel;
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
        while (!chars.hasRemaining()) {
            if (ended && !bytes.hasRemaining()) {
                return -1;
            }
            decodeMore();
        }
        int count = Math.min(length, chars.remaining());
        chars.get(target, offset, count);
        return count;
    }

    private void decodeMore() throws IOException {
        ended = channel.read(bytes.compact()) < 0;
        CoderResult result = decoder.decode(bytes.flip(), chars.clear(), ended);
        if (!chars.flip().hasRemaining()) {
            if (result.isError()) {
                result.throwException();
            }
        } else if (!started) {
            started = true;
            chars.position(chars.get(0) == BYTE_ORDER_MARK ? 1 : 0);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
