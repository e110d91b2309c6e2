package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.CommandException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A file or standard input, unzipped and in UTF-8 without a byte order mark. It is read once, so it may be a pipe. */
final class Source implements AutoCloseable {
    private static final HexFormat HEX = HexFormat.of();
    private static final int MARK_BYTES = 3;
    private static final int GZIP_BUFFER_BYTES = 64 << 10;

    private final String name;
    private final long totalBytes;
    private final Counter raw;
    private InputStream text;

    Source(Path file, @Nullable Charset encoding) {
        boolean standardInput = InputFile.isStandardInput(file);
        name = standardInput ? "standard input" : file.toString();
        try {
            totalBytes = !standardInput && Files.isRegularFile(file) ? Files.size(file) : 0;
            raw = new Counter(standardInput ? System.in : Files.newInputStream(file));
        } catch (IOException e) {
            throw unreadable(e);
        }
        text = raw;
        try {
            if (startsWith("1f8b")) {
                text = new GZIPInputStream(text, GZIP_BUFFER_BYTES);
            }
            decode(encoding);
        } catch (IOException e) {
            close();
            throw unreadable(e);
        }
    }

    String name() {
        return name;
    }

    InputStream text() {
        return text;
    }

    /** Returns how much of the file has been read, from 0 to 1, or 0 if its size is unknown. */
    double fractionRead() {
        return totalBytes == 0 ? 0 : (double) raw.bytesRead / totalBytes;
    }

    @Override
    public void close() {
        try {
            text.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Only a byte order mark says which encoding a file is in, so it alone overrules the user. */
    private void decode(@Nullable Charset encoding) throws IOException {
        if (startsWith("efbbbf")) {
            text.skipNBytes(MARK_BYTES);
        } else if (startsWith("fffe") || startsWith("feff")) {
            text = new Transcoder(text, UTF_16);
        } else if (encoding != null && !encoding.equals(UTF_8)) {
            text = new Transcoder(text, encoding);
        }
    }

    private boolean startsWith(String hex) throws IOException {
        var stream = new PushbackInputStream(text, MARK_BYTES);
        byte[] start = stream.readNBytes(hex.length() / 2);
        stream.unread(start);
        text = stream;
        return HEX.formatHex(start).equals(hex);
    }

    private CommandException unreadable(IOException e) {
        return CommandException.badInput("Cannot read " + name + ": " + CommandException.reason(e) + ".");
    }

    private static final class Counter extends FilterInputStream {
        private volatile long bytesRead;

        Counter(InputStream in) {
            super(in);
        }

        @Override
        @SuppressWarnings("NonAtomicVolatileUpdate") // One thread reads at a time.
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = in.read(target, offset, length);
            bytesRead += Math.max(0, count);
            return count;
        }

        /** Before JDK 23, gzip silently ends after any member at which a pipe happens to have nothing available. */
        @Override
        public int available() {
            return 1;
        }
    }
}
