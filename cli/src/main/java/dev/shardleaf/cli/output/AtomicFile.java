package dev.shardleaf.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Text that only its owner can read. It is written beside its target, and takes that place only when it is complete. */
final class AtomicFile implements AutoCloseable {
    private final Path target;
    private final Path draft;
    private final FileChannel channel;
    private final Writer writer;

    AtomicFile(Path target) throws IOException {
        // Replace the file that a link points to, and leave the link.
        this.target = Files.exists(target) ? target.toRealPath() : target.toAbsolutePath();
        draft = Files.createTempFile(this.target.resolveSibling(""), ".shardleaf-", ".tmp"); // For its owner only.
        draft.toFile().deleteOnExit(); // Covers Ctrl-C, which skips close.
        channel = FileChannel.open(draft, WRITE);
        writer = new BufferedWriter(new OutputStreamWriter(Channels.newOutputStream(channel), UTF_8));
    }

    Writer writer() {
        return writer;
    }

    void commit() throws IOException {
        writer.flush();
        channel.force(false);
        channel.close();
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Discards the text unless it was committed. */
    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
