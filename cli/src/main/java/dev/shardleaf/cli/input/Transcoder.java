package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;

/** Turns text into UTF-8. A bad byte stays bad, so that the parser, which knows its line, is the one to report it. */
final class Transcoder extends InputStream {
    private static final int BUFFER_CHARS = 8 << 10;

    /** Half a surrogate pair, which no good input decodes to and the encoder stops at. */
    private static final String BAD_CHAR = Character.toString(Character.MIN_LOW_SURROGATE);

    private static final byte BAD_BYTE = (byte) 0xFF;

    private final Reader reader;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_CHARS);
    private final ByteBuffer bytes = ByteBuffer.allocate(3 * BUFFER_CHARS).flip();

    Transcoder(InputStream in, Charset encoding) {
        reader = new InputStreamReader(
                in,
                encoding.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(BAD_CHAR));
    }

    @Override
    public int read() throws IOException {
        return fill() ? Byte.toUnsignedInt(bytes.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, bytes.remaining());
        bytes.get(target, offset, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    private boolean fill() throws IOException {
        for (boolean ended = false; !bytes.hasRemaining() && !ended; ) {
            ended = reader.read(chars) < 0;
            chars.flip();
            bytes.clear();
            while (encoder.reset().encode(chars, bytes, ended).isError()) {
                chars.get();
                bytes.put(BAD_BYTE);
            }
            chars.compact();
            bytes.flip();
        }
        return bytes.hasRemaining();
    }
}
