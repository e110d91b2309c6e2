package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.Secrets;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The keys of one table that were evicted under a snapshot with no old version saved. It is a Bloom filter whose cells hold
 * snapshot numbers in place of bits. A snapshot ignores the numbers below its own, so the filter is empty for each new one, and
 * is never cleared. After 100 losses it mistakes about one other key in 1,700 for lost, and after 1,000 one in 20. Thread-safe.
 */
final class LostKeys {
    private static final int CELLS = 8 << 10;

    private final AtomicLongArray cells = new AtomicLongArray(CELLS);
    private final KeyHasher secret = Secrets.fresh();

    /** Notes that the snapshots up to this number have lost a key. The number must never be less than an earlier call's. */
    void add(RowList keys, int key, long lastSnapshot) {
        long hash = secret.ofKey(keys, key);
        cells.set(firstCell(hash), lastSnapshot);
        cells.set(secondCell(hash), lastSnapshot);
    }

    /** Returns false if the snapshot has certainly not lost the key. */
    boolean mayContain(RowList keys, int key, long snapshot) {
        long hash = secret.ofKey(keys, key);
        return cells.get(firstCell(hash)) >= snapshot && cells.get(secondCell(hash)) >= snapshot;
    }

    private static int firstCell(long hash) {
        return (int) hash & (CELLS - 1);
    }

    private static int secondCell(long hash) {
        return (int) (hash >>> 24) & (CELLS - 1);
    }
}
