package dev.shardleaf;

import dev.shardleaf.internal.raw.RowEncoder;
import dev.shardleaf.internal.raw.TableDefinition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a table is laid out. Immutable: each setter returns a changed copy. */
public final class TableOptions {
    /** The most partitions that a table can have. */
    public static final int MAX_PARTITIONS = 1 << 16;

    private static final int MAX_METADATA_BYTES = 60_000;
    private static final TableOptions DEFAULTS = new TableOptions(1, IndexKind.TREE, Partitioner.hash(), true, "");

    private final int partitions;
    private final IndexKind index;
    private final Partitioner partitioner;
    private final boolean startOwning;
    private final String metadata;

    private TableOptions(
            int partitions, IndexKind index, Partitioner partitioner, boolean startOwning, String metadata) {
        this.partitions = partitions;
        this.index = index;
        this.partitioner = partitioner;
        this.startOwning = startOwning;
        this.metadata = metadata;
    }

    /** Returns the options of one tree partition, which this store owns. */
    public static TableOptions defaults() {
        return DEFAULTS;
    }

    /** Sets the number of partitions, the units that move between stores. An unused one costs four bytes. */
    public TableOptions partitions(int count) {
        if (count < 1 || count > MAX_PARTITIONS) {
            throw new IllegalArgumentException(
                    "The partition count is %d. Use one from 1 to %d.".formatted(count, MAX_PARTITIONS));
        }
        return new TableOptions(count, index, partitioner, startOwning, metadata);
    }

    /** Returns the number of partitions. */
    public int partitions() {
        return partitions;
    }

    /** Sets the kind of index. */
    public TableOptions index(IndexKind kind) {
        return new TableOptions(partitions, Objects.requireNonNull(kind, "kind"), partitioner, startOwning, metadata);
    }

    /** Returns the kind of index. */
    public IndexKind index() {
        return index;
    }

    /** Sets how keys map to partitions; the default is {@link Partitioner#hash()}. */
    public TableOptions partitioner(Partitioner mapping) {
        TableDefinition.checkName("partitioner", mapping.name());
        return new TableOptions(partitions, index, mapping, startOwning, metadata);
    }

    /** Returns how keys map to partitions. */
    public Partitioner partitioner() {
        return partitioner;
    }

    /** Sets whether a new table's partitions start as {@code OWNING}, the default, or as {@code EVICTED}. */
    public TableOptions startOwning(boolean owning) {
        return new TableOptions(partitions, index, partitioner, owning, metadata);
    }

    /** Returns whether a new table's partitions start as {@code OWNING}. */
    public boolean startOwning() {
        return startOwning;
    }

    /**
     * Sets a text that says how to read the rows, such as a schema, of up to 60,000 bytes in UTF-8. The table keeps it,
     * and so do its copies. Opening the table or copying into it with another text is refused, unless either is empty.
     */
    public TableOptions metadata(String text) {
        int bytes = RowEncoder.toBytes(Codecs.STRING, text).length;
        if (bytes > MAX_METADATA_BYTES) {
            throw new IllegalArgumentException("The metadata is %,d bytes, and the limit is %,d. Shorten it."
                    .formatted(bytes, MAX_METADATA_BYTES));
        }
        return new TableOptions(partitions, index, partitioner, startOwning, text);
    }

    /** Returns the text that says how to read the rows, which is empty by default. */
    public String metadata() {
        return metadata;
    }

    /** Options are equal if their settings are; partitioners are compared by name. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableOptions that
                && partitions == that.partitions
                && index == that.index
                && partitioner.name().equals(that.partitioner.name())
                && startOwning == that.startOwning
                && metadata.equals(that.metadata);
    }

    @Override
    public int hashCode() {
        return Objects.hash(partitions, index, partitioner.name(), startOwning, metadata);
    }

    @Override
    public String toString() {
        return "TableOptions[partitions=%d, index=%s, partitioner=%s, startOwning=%b]"
                .formatted(partitions, index, partitioner.name(), startOwning);
    }
}
