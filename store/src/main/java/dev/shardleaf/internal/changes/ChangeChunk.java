package dev.shardleaf.internal.changes;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.Change;
import dev.shardleaf.Codec;
import dev.shardleaf.core.internal.memory.Memory;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.Deadlines;
import java.time.Instant;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive changes in a {@link ChangeQueue}: rows, each with a tag that holds its kind and partition. One thread at a
 * time. A chunk that is spilled keeps both off the heap, until it is loaded or freed:
 *
 * <pre>
 * 0           4 * size
 * | tag | ... | row | row | ...
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // A tag never leaves this process.
public final class ChangeChunk {
    /**
     * What a row stands for. The first kinds are the {@linkplain Change.Cause causes}, in their order. A {@code REPLACED} row is
     * the old row of the put after it. The last two kinds have no key.
     */
    public enum Kind {
        PUT,
        REMOVED,
        EXPIRED,
        EVICTED,
        REPLACED,
        CLEARED,
        RECEIVED;

        public static Kind of(Change.Cause cause) {
            return KINDS[cause.ordinal()];
        }
    }

    private static final Kind[] KINDS = Kind.values();
    private static final Change.Cause[] CAUSES = Change.Cause.values();
    private static final int KIND_BITS = 3;

    /** What a row costs beside its own bytes: its tag, its offset, and the spare room in the arrays of those. */
    private static final int ROW_OVERHEAD_BYTES = 12;

    private final RowBuffer rows = new RowBuffer();
    private final IntArrayList tags = new IntArrayList();
    private Memory.@Nullable Chunk spilled;
    private int spilledRows;
    private int spilledRowBytes;

    public RowList rows() {
        return rows;
    }

    public Kind kind(int row) {
        return KINDS[tags.getInt(row) & ((1 << KIND_BITS) - 1)];
    }

    public int partition(int row) {
        return tags.getInt(row) >>> KIND_BITS;
    }

    /** Returns the change that a row stands for, or null if its kind is no cause. */
    public <K, V> @Nullable Change<K, V> decode(int row, Codec<K> keyCodec, Codec<V> valueCodec) {
        Kind kind = kind(row);
        if (kind.ordinal() >= CAUSES.length) {
            return null;
        }
        V replaced = row > 0 && kind(row - 1) == Kind.REPLACED ? value(row - 1, valueCodec) : null;
        V value = value(row, valueCodec);
        K key = keyCodec.decode(rows.array(), rows.keyOffset(row), rows.keyLength(row));
        Instant deadline = Deadlines.toInstant(rows.deadline(row));
        return kind == Kind.PUT
                ? new Change<>(Change.Cause.PUT, partition(row), key, value, replaced, deadline)
                : new Change<>(CAUSES[kind.ordinal()], partition(row), key, null, value, deadline);
    }

    long bytes() {
        return rows.bytes() + (long) ROW_OVERHEAD_BYTES * rows.size();
    }

    /** Appends the first row of a list. */
    void add(Kind kind, int partition, RowList row) {
        tags.addInt(partition << KIND_BITS | kind.ordinal());
        rows.add(row, 0);
    }

    void clear() {
        rows.clear();
        tags.clear();
    }

    /** Returns a spilled copy, which the caller must {@link #load} or {@link #free}. */
    ChangeChunk spill() {
        ChangeChunk copy = new ChangeChunk();
        int tagBytes = Integer.BYTES * rows.size();
        Memory.Chunk memory = MEMORY.allocate(tagBytes + rows.bytes());
        for (int row = 0; row < rows.size(); row++) {
            MEMORY.putInt(memory.address(), Integer.BYTES * row, tags.getInt(row));
        }
        MEMORY.write(memory.address(), tagBytes, rows.array(), 0, rows.bytes());
        copy.spilled = memory;
        copy.spilledRows = rows.size();
        copy.spilledRowBytes = rows.bytes();
        return copy;
    }

    /** Brings the rows back to the heap, if they are spilled. After an {@link OutOfMemoryError} it can be called again. */
    void load() {
        if (spilled == null) {
            return;
        }
        clear();
        rows.reserve(spilledRowBytes);
        MEMORY.read(spilled.address(), Integer.BYTES * spilledRows, rows.array(), 0, spilledRowBytes);
        for (int row = 0; row < spilledRows; row++) {
            tags.addInt(MEMORY.getInt(spilled.address(), Integer.BYTES * row));
            rows.commitRow(RowFormat.rowBytes(rows.array(), rows.bytes()));
        }
        free();
    }

    /** Gives back the off-heap memory, if it has any. */
    void free() {
        Memory.Chunk memory = spilled;
        if (memory != null) {
            spilled = null;
            memory.release().run();
        }
    }

    private <V> V value(int row, Codec<V> codec) {
        return codec.decode(rows.array(), rows.valueOffset(row), rows.valueLength(row));
    }
}
