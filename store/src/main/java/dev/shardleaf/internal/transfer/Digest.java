package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowList;

/** The sum of the rows' hashes, under a key that was drawn after they were written. */
@SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the partition's turn changes the sum.
public final class Digest implements RowSummary {
    public final KeyedHash hash;

    private volatile long sum;

    public Digest(KeyedHash hash) {
        this.hash = hash;
    }

    public long value() {
        return sum;
    }

    @Override
    public void add(RowList rows) {
        sum += sumOf(rows);
    }

    @Override
    public void remove(RowList rows) {
        sum -= sumOf(rows);
    }

    @Override
    public void clear() {
        sum = 0;
    }

    private long sumOf(RowList rows) {
        long total = 0;
        for (int row = 0; row < rows.size(); row++) {
            total += hash.ofRow(rows, row);
        }
        return total;
    }
}
