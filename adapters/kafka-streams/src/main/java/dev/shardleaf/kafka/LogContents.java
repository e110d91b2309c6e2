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
 * @param extent how far the files say that they reached
 * @param loss what is missing of that, if anything
 */
record LogContents(
        Path directory,
        @Nullable CommittedOffsets commit,
        long mainBytes,
        long nextBytes,
        LogExtent extent,
        @Nullable Loss loss) {
    static final System.Logger LOG = System.getLogger("dev.shardleaf.kafka");
    private static final int FORMAT = 1;

    /** Says where the files end too early, and whether a power cut could have done that. */
    record Loss(String where, boolean maybePowerCut) {}

    static LogContents nothing(Path directory) {
        return new LogContents(directory, null, 0, 0, LogExtent.UNKNOWN, null);
    }

    /** Checks every block, and changes nothing. */
    static LogContents read(Path directory, StoreKind kind) {
        try {
            return new Survey(directory).run(kind);
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    static byte[] head(StoreKind kind, long olderBytesOrExtent) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeInt(FORMAT);
        out.writeUTF(kind.name());
        out.writeLong(olderBytesOrExtent);
        return bytes.toByteArray();
    }

    static BrokenStoreException failure(Path directory, IOException cause) {
        return new BrokenStoreException(
                "The files in %s cannot be used: %s. Mend the disk or free some of it, and restart; the store goes back to the last commit in its files."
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
        try (var reader = new LogBlocks.Reader(file)) {
            while (reader.end() < bytes) {
                if (!reader.next()) {
                    throw new IOException(file + " has changed since it was checked");
                }
                if (reader.type() == LogBlocks.ROWS) {
                    rows.putAll(reader.rows(), row -> row.key, row -> row.value);
                }
            }
        }
    }

    /** One pass over the files. */
    private static final class Survey {
        private final LogContents nothing;
        private String kindName = "";
        private LogExtent extent = LogExtent.UNKNOWN;
        private @Nullable CommittedOffsets commit;
        private long mainBytes;
        private long nextBytes;
        /** The last file that was read, and where its last good block ends. */
        private Path lastFile;

        private long lastEnd;

        Survey(Path directory) {
            this.nothing = nothing(directory);
            this.lastFile = nothing.mainFile();
        }

        LogContents run(StoreKind kind) throws IOException {
            if (Files.notExists(nothing.mainFile())) {
                return nothing;
            }
            boolean intact = visit(nothing.mainFile(), 0);
            long goodBytes = lastEnd;
            if (intact && goodBytes > 0 && !Files.notExists(nothing.nextFile())) {
                intact = visit(nothing.nextFile(), goodBytes);
                goodBytes += lastEnd;
            }
            Loss loss = lossAfter(goodBytes);
            if (loss == null && !intact) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "%s is torn after byte %d. The store goes back to the last commit before that."
                                .formatted(lastFile, lastEnd));
            }
            if (commit != null && !kindName.equals(kind.name())) {
                if (commit.offsets().isEmpty()) {
                    throw new ProcessorStateException(
                            ("The store in %s was written as %s, is now opened as %s, and has no changelog to be "
                                            + "restored from. Use the supplier that wrote it, or delete that directory to start empty.")
                                    .formatted(nothing.directory, kindName, kind));
                }
                return nothing;
            }
            return new LogContents(nothing.directory, commit, mainBytes, nextBytes, extent, loss);
        }

        private @Nullable Loss lossAfter(long goodBytes) {
            if (goodBytes == 0) {
                // The file gets its name only when its head is on the disk.
                return new Loss(lastFile + " is cut or damaged at byte 0", false);
            }
            if (goodBytes >= extent.bytes()) {
                return null;
            }
            return new Loss(
                    "%s is cut or damaged at byte %d%s, %d bytes short of what was committed"
                            .formatted(
                                    lastFile,
                                    lastEnd,
                                    Files.exists(nothing.nextFile()) ? "" : ", or a rows.next after it is missing",
                                    extent.bytes() - goodBytes),
                    !extent.synced());
        }

        /** Notes the commits of a file that goes on from {@code olderBytes} of another, or none. Returns whether all is good. */
        private boolean visit(Path file, long olderBytes) throws IOException {
            try (var reader = new LogBlocks.Reader(file)) {
                boolean fits =
                        reader.next() && reader.type() == LogBlocks.HEAD && headFits(reader.body(), file, olderBytes);
                while (fits && reader.next()) {
                    note(reader, olderBytes);
                }
                lastFile = file;
                lastEnd = fits ? reader.end() : 0;
                return reader.isIntact();
            }
        }

        private boolean headFits(DataInputStream head, Path file, long olderBytes) throws IOException {
            int format = head.readInt();
            if (format != FORMAT) {
                throw new ProcessorStateException(
                        "%s has format %d, and this Shardleaf reads %d. Use a newer one, or delete the task's directory to restore from the changelog."
                                .formatted(file, format, FORMAT));
            }
            String name = head.readUTF();
            if (olderBytes > 0) {
                return head.readLong() == olderBytes;
            }
            kindName = name;
            extent = LogExtent.of(head.readLong());
            return true;
        }

        private void note(LogBlocks.Reader reader, long olderBytes) throws IOException {
            if (reader.type() == LogBlocks.REVOCATION) {
                commit = null;
                mainBytes = 0;
                nextBytes = 0;
            } else if (reader.type() == LogBlocks.COMMIT
                    || (olderBytes > 0 && reader.type() == LogBlocks.COMMIT_WITH_OLDER)) {
                commit = CommittedOffsets.read(reader.body());
                mainBytes = olderBytes > 0 ? olderBytes : reader.end();
                nextBytes = olderBytes > 0 ? reader.end() : 0;
            }
        }
    }
}
