package dev.shardleaf.kafka;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * Appends a store's changes and commits to a file, and rewrites that file when most of it is outdated.
 *
 * <p>A rewrite never stops the task for long. Changes go to a second file from then on, and between them go copies of the
 * table's rows, in key order and a few at a time. Once every key has been passed, that file alone says all, and at the next
 * mark it is synced and replaces the first.
 *
 * <p>After a failed write the files lack a change, so every later one is refused, and they stay as of the last commit.
 */
final class RowLog {
    /** How many times the table's memory the file may take. Less would copy more; more would reopen slower. */
    private static final int GROWTH = 2;
    /** During a rewrite, the bytes copied for each byte of changes. */
    private static final int COPY_RATIO = 4;
    /** The file's least size for a rewrite, over the bytes of changes between two turns of it. */
    private static final int TURNS = 64;

    private final LogContents opened;
    private final StoreKind kind;
    private final Rows rows;
    private final long minRewriteBytes;
    private Blocks.Writer writer;
    private long bytesSinceTurn;
    private State state;
    private byte @Nullable [] lastCopied;
    private boolean unsyncedMark;
    private boolean unsyncedNames;
    private @Nullable IOException failure;

    private enum State {
        APPENDING,
        COPYING,
        COPIED
    }

    /** Goes on from the commit of the contents, and drops whatever follows it. */
    RowLog(LogContents opened, StoreKind kind, Rows rows, long minRewriteBytes) {
        this.opened = opened;
        this.kind = kind;
        this.rows = rows;
        this.minRewriteBytes = minRewriteBytes;
        this.state = opened.nextBytes() > 0 ? State.COPYING : State.APPENDING;
        try {
            Files.createDirectories(opened.directory());
            if (state == State.COPYING) {
                writer = new Blocks.Writer(opened.nextFile(), opened.nextBytes());
            } else {
                Files.deleteIfExists(opened.nextFile());
                writer = opened.mainBytes() > 0
                        ? new Blocks.Writer(opened.mainFile(), opened.mainBytes())
                        : create(opened.mainFile(), 0);
            }
        } catch (IOException e) {
            throw fail(e);
        }
    }

    /** Fills the table. Call it before the first change. */
    void load() {
        try {
            opened.replay(rows);
        } catch (IOException e) {
            throw fail(e);
        }
    }

    void checkSound() {
        if (failure != null) {
            throw fail(failure);
        }
    }

    void add(byte[] key, byte @Nullable [] value) {
        checkSound();
        try {
            bytesSinceTurn += writer.addRow(key, value);
        } catch (IOException e) {
            throw fail(e);
        }
    }

    /** Starts or advances a rewrite, if one is due. Returns whether it only waits for a {@link #mark}. */
    boolean rewriteSome() {
        if (bytesSinceTurn > minRewriteBytes / TURNS) {
            try {
                if (state == State.COPYING) {
                    copy(COPY_RATIO * bytesSinceTurn);
                } else if (state == State.APPENDING
                        && writer.length() > Math.max(minRewriteBytes, GROWTH * rows.usedBytes())) {
                    startRewrite();
                }
            } catch (IOException e) {
                throw fail(e);
            }
            bytesSinceTurn = 0;
        }
        return state == State.COPIED;
    }

    /** Hands the system all changes so far, and a commit of them, or for null a revocation of earlier commits. */
    void mark(@Nullable Commit commit) {
        checkSound();
        try {
            if (commit == null) {
                writer.addBlock(Blocks.REVOCATION, new byte[0]);
            } else {
                writer.addBlock(state == State.COPYING ? Blocks.COMMIT_WITH_OLDER : Blocks.COMMIT, commit.toBytes());
            }
            unsyncedMark = commit != null;
            if (state == State.COPIED) {
                syncMark();
                Files.move(opened.nextFile(), opened.mainFile(), StandardCopyOption.ATOMIC_MOVE);
                unsyncedNames = true;
                state = State.APPENDING;
            }
        } catch (IOException e) {
            throw fail(e);
        }
    }

    void close() {
        try (Blocks.Writer closing = writer) {
            if (failure == null && unsyncedMark && state != State.APPENDING) {
                try (var older = new Blocks.Writer(opened.mainFile(), Files.size(opened.mainFile()))) {
                    older.sync();
                }
            }
            if (failure == null) {
                syncMark();
                syncNames();
            }
        } catch (IOException e) {
            throw fail(e);
        }
    }

    private void startRewrite() throws IOException {
        try (Blocks.Writer older = writer) {
            older.flushRows();
            writer = create(opened.nextFile(), older.length());
        }
        state = State.COPYING;
        lastCopied = null;
    }

    /** Each turn has a scan of its own, because an older one may hold rows that have changed since. */
    private void copy(long bytes) throws IOException {
        RowScan scan = rows.scan(Span.after(lastCopied));
        for (long copied = 0; copied < bytes; ) {
            KeyValue<Bytes, byte[]> row = scan.next();
            if (row == null) {
                state = State.COPIED;
                return;
            }
            lastCopied = row.key.get();
            copied += writer.addRow(row.key.get(), row.value);
        }
    }

    private Blocks.Writer create(Path file, long olderBytes) throws IOException {
        unsyncedNames = true;
        var created = new Blocks.Writer(file, 0);
        try {
            created.addBlock(Blocks.HEAD, LogContents.head(kind, olderBytes));
            return created;
        } catch (IOException e) {
            created.close();
            throw e;
        }
    }

    private void syncMark() throws IOException {
        if (unsyncedMark) {
            writer.sync();
            unsyncedMark = false;
        }
    }

    /** Makes the files' names last. Windows cannot open a directory, and journals its entries by itself. */
    private void syncNames() throws IOException {
        if (unsyncedNames && !System.getProperty("os.name", "").startsWith("Windows")) {
            try (var directory = AsynchronousFileChannel.open(opened.directory(), StandardOpenOption.READ)) {
                directory.force(true);
            }
        }
    }

    private ProcessorStateException fail(IOException cause) {
        failure = cause;
        return LogContents.failure(opened.directory(), cause);
    }
}
