package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import org.jspecify.annotations.Nullable;

/** Writes runs to one file, which it creates for the first row. One thread at a time. */
public final class RunWriter {
    private static final int BLOCK_BYTES = 128 << 10;

    private final Folder folder;
    private final FileId id;
    private final SyncBehind syncBehind;
    private final RowBuffer block = new RowBuffer();
    private FrameBuffer frame = new FrameBuffer();
    private @Nullable DiskFile file;
    private boolean hasFile;
    private long start = FileId.HEADER_BYTES;
    private long end = FileId.HEADER_BYTES;

    private long rowCount;

    RunWriter(Folder folder, long number) {
        this.folder = folder;
        this.syncBehind = new SyncBehind(folder);
        this.id = folder.id(FileId.Kind.ROWS, number);
    }

    /** Appends puts and removals. Recovery is fastest if they ascend in the order of their index. */
    public void add(RowList rows, int from, int to) {
        for (int first = from, next; first < to; first = next) {
            next = first;
            for (int bytes = block.bytes(); next < to && bytes < BLOCK_BYTES; next++) {
                bytes += rows.rowBytes(next);
            }
            block.addAll(rows, first, next);
            if (block.bytes() >= BLOCK_BYTES) {
                writeBlock();
            }
        }
    }

    /** Forgets the run's rows so far. */
    public void restart() {
        block.clear();
        rowCount = 0;
        end = start;
        if (file != null) {
            syncBehind.await();
            file.truncate(end);
        }
    }

    @Nullable
    StoredRun finishRun() {
        if (block.size() > 0) {
            writeBlock();
        }
        StoredRun run = rowCount == 0 ? null : new StoredRun(id.number(), start, end - start, rowCount, false);
        start = end;
        rowCount = 0;
        return run;
    }

    long number() {
        return id.number();
    }

    long end() {
        return end;
    }

    boolean hasFile() {
        return hasFile;
    }

    void syncAndClose() {
        if (file != null) {
            syncBehind.await();
            folder.sync(file);
        }
        close(false);
    }

    void close(boolean delete) {
        if (file != null) {
            syncBehind.await();
            file.close();
            file = null;
        }
        block.clearAndShrink(0);
        frame = new FrameBuffer();
        try {
            if (delete && hasFile) {
                folder.delete(id.kind(), id.number());
            }
        } catch (DiskException e) {
            // No entry names the file, so the next sweep tries again.
        }
    }

    private void writeBlock() {
        if (file == null) {
            hasFile = true;
            file = folder.create(folder.pathOf(id), id);
        }
        frame.clear();
        BlockFormat.encode(block, frame);
        end = frame.writeTo(file, id, end, 0);
        rowCount += block.size();
        block.clearAndShrink(8 * BLOCK_BYTES);
        syncBehind.grownTo(file, end);
    }
}
