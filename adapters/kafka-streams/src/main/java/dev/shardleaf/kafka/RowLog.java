package dev.shardleaf.kafka;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Appends a store's changes and commits to {@code TASK/shardleaf/STORE/rows.log}, in the format of {@link LogBlocks}.
 * The file is rewritten once it is larger than both 16 MiB and twice the store's memory.
 *
 * <p>A rewrite never stops the task for long. From its start, changes go to {@code rows.next}, and each write also
 * copies a few of the table's rows there, in key order. Once every row has been copied, that file is complete by
 * itself. At the next mark, which is a commit or a revocation, it is synced and renamed to {@code rows.log}.
 *
 * <p>After each mark, the head of {@code rows.log} gets the log's {@link LogExtent}. After a failure the files may lack
 * a change, so the caller may only close them.
 */
final class RowLog {
    /** How many times the table's memory the file may take. Less would copy more; more would reopen slower. */
    private static final int GROWTH = 2;
    /** During a rewrite, the bytes copied for each byte of changes. */
    private static final int COPY_RATIO = 4;
    /** A rewrite does one step each time that 1/TURNS of the minimum size for a rewrite has been written. */
    private static final int TURNS = 64;

    private final LogContents opened;
    private final StoreKind kind;
    private final Rows rows;
    private final long minRewriteBytes;
    private LogBlocks.Writer main;
    /** The rewrite's file while there is one, and else the main file. */
    private LogBlocks.Writer writer;

    private LogExtent extent;
    private long bytesSinceTurn;
    private State state;
    private byte @Nullable [] lastCopied;
    private boolean failed;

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
            PrivateFiles.createDirectories(opened.directory());
            if (state == State.APPENDING) {
                Files.deleteIfExists(opened.nextFile());
            }
            main = opened.mainBytes() > 0 ? new LogBlocks.Writer(opened.mainFile(), opened.mainBytes()) : createMain();
        } catch (IOException e) {
            throw fail(e);
        }
        writer = main;
        extent = opened.extent();
        try {
            if (state == State.COPYING) {
                writer = new LogBlocks.Writer(opened.nextFile(), opened.nextBytes());
            }
            if (opened.mainBytes() == 0 || extent.bytes() != length()) {
                noteExtent(length(), false);
            }
        } catch (IOException e) {
            failed = true;
            close();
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

    boolean hasFailed() {
        return failed;
    }

    /** Throws if the files that are written to are no longer those that an opening would find. */
    void checkPresent() {
        try {
            main.checkIsAt(opened.mainFile());
            if (state != State.APPENDING) {
                writer.checkIsAt(opened.nextFile());
            }
        } catch (IOException e) {
            throw fail(e);
        }
    }

    void add(byte[] key, byte @Nullable [] value) {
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
    void mark(@Nullable CommittedOffsets commit) {
        try {
            if (commit == null) {
                writer.addBlock(LogBlocks.REVOCATION, new byte[0]);
            } else {
                writer.addBlock(
                        state == State.COPYING ? LogBlocks.COMMIT_WITH_OLDER : LogBlocks.COMMIT, commit.toBytes());
            }
            if (state == State.COPIED) {
                checkPresent(); // Or the move could hide that the main file was replaced.
                writer.sync();
                main.close();
                main = writer;
                state = State.APPENDING;
                Files.move(opened.nextFile(), opened.mainFile(), StandardCopyOption.ATOMIC_MOVE);
                syncNames(); // Under its old name, the file needs the head that is about to change.
            }
            noteExtent(length(), false);
        } catch (IOException e) {
            throw fail(e);
        }
    }

    /** Syncs the files up to their last mark. The head may say so only afterwards, and needs no sync of its own. */
    void close() {
        try (LogBlocks.Writer closingMain = main;
                LogBlocks.Writer closing = writer) {
            if (!failed) {
                checkPresent();
                if (!extent.synced()) {
                    main.sync();
                    if (state != State.APPENDING) {
                        writer.sync();
                    }
                    syncNames();
                    noteExtent(extent.bytes(), true);
                }
            }
        } catch (IOException e) {
            throw fail(e);
        }
    }

    private long length() {
        return main.length() + (state == State.APPENDING ? 0 : writer.length());
    }

    private void noteExtent(long bytes, boolean synced) throws IOException {
        extent = new LogExtent(bytes, synced);
        main.replaceHead(LogContents.head(kind, extent.toNumber()));
    }

    private void startRewrite() throws IOException {
        main.flushRows();
        writer = createNext(main.length());
        state = State.COPYING;
        lastCopied = null;
    }

    /** Each step opens a new scan, because an older one may hold rows that have changed since. */
    private void copy(long bytes) throws IOException {
        SpanScan scan = rows.scan(Span.after(lastCopied));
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

    /** Starts it under the other name, so that no crash leaves a main file without a head. */
    private LogBlocks.Writer createMain() throws IOException {
        long headBytes;
        try (LogBlocks.Writer created = createNext(0)) {
            created.sync();
            headBytes = created.length();
        }
        Files.move(opened.nextFile(), opened.mainFile(), StandardCopyOption.ATOMIC_MOVE);
        return new LogBlocks.Writer(opened.mainFile(), headBytes);
    }

    private LogBlocks.Writer createNext(long olderBytes) throws IOException {
        PrivateFiles.createFile(opened.nextFile());
        var created = new LogBlocks.Writer(opened.nextFile(), 0);
        try {
            created.addBlock(LogBlocks.HEAD, LogContents.head(kind, olderBytes));
            return created;
        } catch (IOException e) {
            created.close();
            throw e;
        }
    }

    /** Makes the files' names last. Windows cannot open a directory, and journals its entries by itself. */
    private void syncNames() throws IOException {
        if (!System.getProperty("os.name", "").startsWith("Windows")) {
            try (var directory = AsynchronousFileChannel.open(opened.directory(), StandardOpenOption.READ)) {
                directory.force(true);
            }
        }
    }

    private BrokenStoreException fail(IOException cause) {
        failed = true;
        return LogContents.failure(opened.directory(), cause);
    }
}
