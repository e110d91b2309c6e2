package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A file or standard input, unzipped and in UTF-8 without a byte order mark. It is read once, so it may be a pipe. */
final class Source implements AutoCloseable {
    private static final HexFormat HEX = HexFormat.of();
    private static final int UTF_8_MARK_BYTES = 3;
    private static final int MAX_MARK_BYTES = 4;

    private final String name;
    private final long totalBytes;
    private final CountingInput raw;
    private InputStream text;

    Source(Path file, @Nullable Charset encoding) {
        boolean standardInput = InputFile.isStandardInput(file);
        name = standardInput ? "standard input" : file.toString();
        try {
            totalBytes = !standardInput && Files.isRegularFile(file) ? Files.size(file) : 0;
            raw = new CountingInput(standardInput ? System.in : Files.newInputStream(file));
        } catch (IOException e) {
            throw unreadable(e);
        }
        text = raw;
        try {
            if (startsWith("1f8b")) {
                text = new Gunzip(text);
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
        return totalBytes == 0 ? 0 : (double) raw.count() / totalBytes;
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
            text.skipNBytes(UTF_8_MARK_BYTES);
        } else if (startsWith("fffe0000") || startsWith("0000feff")) { // First, because it starts like UTF-16's.
            text = new Transcoder(text, Charset.forName("UTF-32"));
        } else if (startsWith("fffe") || startsWith("feff")) {
            text = new Transcoder(text, UTF_16);
        } else if (encoding != null && !encoding.equals(UTF_8)) {
            text = new Transcoder(text, encoding);
        }
    }

    private boolean startsWith(String hex) throws IOException {
        var stream = new PushbackInputStream(text, MAX_MARK_BYTES);
        byte[] start = stream.readNBytes(hex.length() / 2);
        stream.unread(start);
        text = stream;
        return HEX.formatHex(start).equals(hex);
    }

    private CommandException unreadable(IOException e) {
        return CommandException.badInput("Cannot read " + name + ": " + CommandException.reason(e) + ".");
    }
}
