package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.CommandException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file or standard input, unzipped and decoded. It is read once, so it may be a pipe. Bytes that are not valid in the
 * encoding are an error. The encoding is never guessed, because Windows-1252 cannot be told from other code pages.
 */
final class Source implements AutoCloseable {
    /**
     * Stands for bytes that are not in the encoding, so that the row that has them can be named. It is half a surrogate
     * pair, which no good input decodes to and which cannot be written as UTF-8.
     */
    private static final String BAD_BYTES = Character.toString(Character.MIN_LOW_SURROGATE);

    private static final int BUFFER_BYTES = 64 << 10;

    private final String name;
    private final long totalBytes;
    private final CountingInput raw;
    private final Reader text;
    private InputStream bytes;

    Source(Path file, @Nullable Charset encoding) {
        boolean standardInput = InputFile.isStandardInput(file);
        name = standardInput ? "standard input" : file.toString();
        try {
            totalBytes = !standardInput && Files.isRegularFile(file) ? Files.size(file) : 0;
            raw = new CountingInput(standardInput ? System.in : Files.newInputStream(file));
        } catch (IOException e) {
            throw unreadable(e);
        }
        bytes = new BufferedInputStream(raw, BUFFER_BYTES);
        try {
            if (startsWith("1f8b")) {
                bytes = new BufferedInputStream(new Gunzip(bytes), BUFFER_BYTES);
            }
            text = new InputStreamReader(
                    bytes,
                    markedOr(Objects.requireNonNullElse(encoding, UTF_8))
                            .newDecoder()
                            .onMalformedInput(CodingErrorAction.REPLACE)
                            .onUnmappableCharacter(CodingErrorAction.REPLACE)
                            .replaceWith(BAD_BYTES));
        } catch (IOException e) {
            close();
            throw unreadable(e);
        }
    }

    String name() {
        return name;
    }

    Reader text() {
        return text;
    }

    /** Returns how much of the file has been read, from 0 to 1, or 0 if its size is unknown. */
    double fractionRead() {
        return totalBytes == 0 ? 0 : (double) raw.count() / totalBytes;
    }

    @Override
    public void close() {
        try {
            bytes.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /**
     * Returns the encoding that a UTF-8, UTF-16 or UTF-32 byte order mark names, which overrules {@code --encoding}.
     */
    private Charset markedOr(Charset encoding) throws IOException {
        if (startsWith("efbbbf")) {
            bytes.skipNBytes(3); // The decoders of UTF-16 and UTF-32 skip their own marks.
            return UTF_8;
        }
        if (startsWith("fffe0000") || startsWith("0000feff")) {
            return Charset.forName("UTF-32");
        }
        return startsWith("fffe") || startsWith("feff") ? UTF_16 : encoding;
    }

    private boolean startsWith(String hex) throws IOException {
        bytes.mark(hex.length());
        byte[] start = bytes.readNBytes(hex.length() / 2);
        bytes.reset();
        return HexFormat.of().formatHex(start).equals(hex);
    }

    private CommandException unreadable(IOException e) {
        return CommandException.badInput("Cannot read " + name + ": " + CommandException.reason(e) + ".");
    }
}
