package dev.shardleaf.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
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
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Text that is written beside its target and takes the target's place only when it is complete. */
final class AtomicFile implements AutoCloseable {
    private final Path target;
    private final Path draft;
    private final FileChannel channel;
    private final Writer writer;

    AtomicFile(Path target) throws IOException {
        boolean replacing = Files.exists(target);
        // Replace the file that a link points to, and leave the link.
        this.target = replacing ? target.toRealPath() : target;
        draft = this.target.resolveSibling(".shardleaf-" + UUID.randomUUID() + ".tmp");
        draft.toFile().deleteOnExit(); // Covers Ctrl-C, which skips close.
        channel = FileChannel.open(draft, CREATE_NEW, WRITE);
        writer = new BufferedWriter(new OutputStreamWriter(Channels.newOutputStream(channel), UTF_8));
        var permissions = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        if (replacing && permissions != null) {
            permissions.setPermissions(Files.getPosixFilePermissions(target));
        }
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
