package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads runs, a block at a time. One thread at a time. */
public final class RunReader {
    private static final int MAX_BLOCK_BYTES = 32 << 20;

    private final Folder folder;
    private final Consumer<DiskException> onDamage;
    private final RowBuffer rows = new RowBuffer();
    private byte[] buffer = {};

    RunReader(Folder folder, Consumer<DiskException> onDamage) {
        this.folder = folder;
        this.onDamage = onDamage;
    }

    /** Hands each block to the sink. */
    public void read(StoredPartition partition, StoredRun run, Survey.RowSink sink) {
        FileId id = folder.id(FileId.Kind.ROWS, run.file());
        FileWindow opened;
        try {
            opened = folder.read(id);
        } catch (DiskException e) {
            onDamage.accept(e);
            return;
        }
        try (FileWindow file = opened) {
            file.reuse(buffer);
            checkHeader(file, id);
            file.endAt(run.end());
            readBlocks(new FileFrameReader(file, id), partition, run, sink);
            buffer = file.bytes();
        }
    }

    /** Cuts a run between blocks, into at most so many pieces of about one size. */
    public List<StoredRun> split(StoredRun run, int count) {
        List<StoredRun> pieces = new ArrayList<>();
        FileId id = folder.id(FileId.Kind.ROWS, run.file());
        try (FileWindow file = folder.read(id)) {
            file.endAt(run.end());
            FileFrameReader frames = new FileFrameReader(file, id);
            for (long from = run.offset(), to; from < run.end(); from = to) {
                long found = frames.search(from + run.bytes() / count + 1);
                to = found == FileFrameReader.NONE ? run.end() : found;
                pieces.add(new StoredRun(run.file(), from, to - from, StoredRun.UNCOUNTED, run.distinct()));
            }
        }
        return pieces;
    }

    private void checkHeader(FileWindow file, FileId id) {
        try {
            id.check(file);
        } catch (DiskException e) {
            onDamage.accept(e);
        }
    }

    private void readBlocks(FileFrameReader frames, StoredPartition partition, StoredRun run, Survey.RowSink sink) {
        long rowCount = 0;
        boolean sound = true;
        for (long next = run.offset(); next != FileFrameReader.NONE && next < run.end(); ) {
            try {
                decode(frames, next);
                next = frames.end();
            } catch (DiskException e) {
                onDamage.accept(e);
                sound = false;
                next = frames.search(next + 1);
                continue;
            }
            rowCount += rows.size();
            sink.accept(partition, rows);
        }
        if (sound && rowCount != run.rows() && run.rows() != StoredRun.UNCOUNTED) {
            onDamage.accept(
                    frames.file.damage(run.offset(), "a run has %d rows, not %d".formatted(rowCount, run.rows())));
        }
    }

    private void decode(FileFrameReader frames, long offset) {
        FileWindow file = frames.file;
        if (!frames.moveTo(offset) || frames.end() - frames.body() > MAX_BLOCK_BYTES) {
            throw file.damage(
                    offset, offset >= file.size() ? "it is cut short" : "a block has a wrong checksum or length");
        }
        int length = (int) (frames.end() - frames.body());
        int at = file.loadChecked(frames.body(), length);
        rows.clear();
        try {
            BlockFormat.decode(file.bytes(), at, length, rows);
        } catch (IllegalArgumentException e) {
            throw file.damage(offset, "a block is malformed (" + e.getMessage() + ")");
        }
    }
}
