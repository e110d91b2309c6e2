package dev.shardleaf.internal;

import dev.shardleaf.Cursor;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.read.TableScan;
import org.jspecify.annotations.Nullable;

/** A {@link Partition}. Asking about one that was never used creates nothing. */
public final class TypedPartition<K, V> implements Partition<K, V> {
    private final Schema<K, V> schema;
    private final int number;

    TypedPartition(Schema<K, V> schema, int number) {
        this.schema = schema;
        this.number = number;
    }

    @Override
    public PartitionState state() {
        LocalPartition used = used();
        return used == null ? schema.table().initialState() : used.shown().state();
    }

    @Override
    public long size() {
        LocalPartition used = used();
        return used == null ? 0 : used.liveSize();
    }

    @Override
    public long digest() {
        TableScan scan = TableScan.ofPartition(local());
        long digest = 0;
        while (scan.next()) {
            digest += Hashing.digestOf(scan.rows(), scan.row());
        }
        return digest;
    }

    @Override
    public long position() {
        LocalPartition used = used();
        return used == null ? 0 : used.position();
    }

    @Override
    public Cursor<K, V> scan() {
        return new TypedCursor<>(schema, TableScan.ofPartition(local()));
    }

    @Override
    public void own() {
        local().own();
    }

    @Override
    public void drop() {
        local().drop();
    }

    @Override
    public String toString() {
        return "partition " + number + " of table '" + schema.table().name() + "'";
    }

    private @Nullable LocalPartition used() {
        schema.table().checkOpen();
        return schema.table().usedPartition(number);
    }

    private LocalPartition local() {
        schema.table().checkOpen();
        return schema.table().partition(number);
    }
}
