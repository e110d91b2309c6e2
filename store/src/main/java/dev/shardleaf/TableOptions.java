package dev.shardleaf;

import dev.shardleaf.internal.raw.TableDefinition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a table is laid out. Immutable: each setter returns a changed copy. */
public final class TableOptions {
    /** The most partitions that a table can have. */
    public static final int MAX_PARTITIONS = 1 << 16;

    private static final TableOptions DEFAULTS = new TableOptions(1, IndexKind.TREE, Partitioner.hash(), true);

    private final int partitions;
    private final IndexKind index;
    private final Partitioner partitioner;
    private final boolean startOwning;

    private TableOptions(int partitions, IndexKind index, Partitioner partitioner, boolean startOwning) {
        this.partitions = partitions;
        this.index = index;
        this.partitioner = partitioner;
        this.startOwning = startOwning;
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
        return new TableOptions(count, index, partitioner, startOwning);
    }

    /** Returns the number of partitions. */
    public int partitions() {
        return partitions;
    }

    /** Sets the kind of index. */
    public TableOptions index(IndexKind kind) {
        return new TableOptions(partitions, Objects.requireNonNull(kind, "kind"), partitioner, startOwning);
    }

    /** Returns the kind of index. */
    public IndexKind index() {
        return index;
    }

    /** Sets how keys map to partitions; the default is {@link Partitioner#hash()}. */
    public TableOptions partitioner(Partitioner mapping) {
        TableDefinition.checkName("partitioner", mapping.name());
        return new TableOptions(partitions, index, mapping, startOwning);
    }

    /** Returns how keys map to partitions. */
    public Partitioner partitioner() {
        return partitioner;
    }

    /** Sets whether a new table's partitions start as {@code OWNING}, the default, or as {@code EVICTED}. */
    public TableOptions startOwning(boolean owning) {
        return new TableOptions(partitions, index, partitioner, owning);
    }

    /** Returns whether a new table's partitions start as {@code OWNING}. */
    public boolean startOwning() {
        return startOwning;
    }

    /** Options are equal if their settings are; partitioners are compared by name. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableOptions that
                && partitions == that.partitions
                && index == that.index
                && partitioner.name().equals(that.partitioner.name())
                && startOwning == that.startOwning;
    }

    @Override
    public int hashCode() {
        return Objects.hash(partitions, index, partitioner.name(), startOwning);
    }

    @Override
    public String toString() {
        return "TableOptions[partitions=%d, index=%s, partitioner=%s, startOwning=%b]"
                .formatted(partitions, index, partitioner.name(), startOwning);
    }
}
