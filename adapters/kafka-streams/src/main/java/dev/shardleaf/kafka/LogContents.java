package dev.shardleaf.kafka;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * What a store's directory holds: the last commit that can be read, and how much of each file leads up to it.
 *
 * @param commit null if there is none or it was revoked; the lengths are then 0
 * @param mainBytes the part of the main file that counts
 * @param nextBytes the same for the file of a rewrite, which goes on from the whole main file
 */
record LogContents(Path directory, @Nullable Commit commit, long mainBytes, long nextBytes) {
    private static final System.Logger LOG = System.getLogger("dev.shardleaf.kafka");
    private static final int FORMAT = 1;

    /** Checks every block, and changes nothing. */
    static LogContents read(Path directory, StoreKind kind) {
        try {
            return new Survey(directory).run(kind);
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    static byte[] head(StoreKind kind, long olderBytes) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeInt(FORMAT);
        out.writeUTF(kind.name());
        out.writeLong(olderBytes);
        return bytes.toByteArray();
    }

    static ProcessorStateException failure(Path directory, IOException cause) {
        return new ProcessorStateException(
                "The files in %s cannot be used: %s. Mend the disk or free some of it, and restart; the store goes back to its last commit."
                        .formatted(directory, cause),
                cause);
    }

    Path mainFile() {
        return directory.resolve("rows.log");
    }

    Path nextFile() {
        return directory.resolve("rows.next");
    }

    /** Writes the committed rows to the table. */
    void replay(Rows rows) throws IOException {
        replay(mainFile(), mainBytes, rows);
        if (nextBytes > 0) {
            replay(nextFile(), nextBytes, rows);
        }
    }

    private static void replay(Path file, long bytes, Rows rows) throws IOException {
        try (var reader = new Blocks.Reader(file)) {
            while (reader.end() < bytes) {
                if (!reader.next()) {
                    throw new IOException(file + " has changed since it was checked");
                }
                if (reader.type() == Blocks.ROWS) {
                    rows.putAll(reader.rows(), row -> row.key, row -> row.value, row -> {});
                }
            }
        }
    }

    /** One pass over the files. */
    private static final class Survey {
        private final LogContents nothing;
        private LogContents found;
        private String kindName = "";

        Survey(Path directory) {
            this.nothing = new LogContents(directory, null, 0, 0);
            this.found = nothing;
        }

        LogContents run(StoreKind kind) throws IOException {
            long mainBytes = visit(nothing.mainFile(), 0);
            if (mainBytes > 0) {
                visit(nothing.nextFile(), mainBytes);
            }
            if (found.commit == null || kindName.equals(kind.name())) {
                return found;
            }
            if (found.commit.offsets().isEmpty()) {
                throw new ProcessorStateException(
                        ("The store in %s was written as %s, is now opened as %s, and has no changelog to be "
                                        + "restored from. Use the supplier that wrote it, or delete that directory to start empty.")
                                .formatted(nothing.directory, kindName, kind));
            }
            return nothing;
        }

        /** Notes the commits of a file that goes on from {@code olderBytes} of another, or none. Returns its length, or 0 if it is damaged. */
        private long visit(Path file, long olderBytes) throws IOException {
            if (Files.notExists(file)) {
                return 0;
            }
            try (var reader = new Blocks.Reader(file)) {
                if (reader.next() && reader.type() == Blocks.HEAD && headFits(reader.body(), file, olderBytes)) {
                    while (reader.next()) {
                        note(reader, olderBytes);
                    }
                }
                if (!reader.isIntact()) {
                    LOG.log(
                            System.Logger.Level.WARNING,
                            "{0} is torn or damaged after byte {1}. The store goes back to the last commit before that.",
                            file,
                            reader.end());
                }
                return reader.isIntact() ? reader.end() : 0;
            }
        }

        private boolean headFits(DataInputStream head, Path file, long olderBytes) throws IOException {
            int format = head.readInt();
            if (format != FORMAT) {
                throw new ProcessorStateException(
                        "%s has format %d, and this Shardleaf reads %d. Use a newer one, or delete the task's directory to restore from the changelog."
                                .formatted(file, format, FORMAT));
            }
            kindName = head.readUTF();
            return olderBytes == 0 || head.readLong() == olderBytes;
        }

        private void note(Blocks.Reader reader, long olderBytes) throws IOException {
            if (reader.type() == Blocks.REVOCATION) {
                found = nothing;
            } else if (olderBytes == 0 && reader.type() == Blocks.COMMIT) {
                found = new LogContents(nothing.directory, Commit.read(reader.body()), reader.end(), 0);
            } else if (olderBytes > 0
                    && (reader.type() == Blocks.COMMIT || reader.type() == Blocks.COMMIT_WITH_OLDER)) {
                found = new LogContents(nothing.directory, Commit.read(reader.body()), olderBytes, reader.end());
            }
        }
    }
}
