package dev.shardleaf.rebalance.stress;

import dev.shardleaf.Durability;
import java.util.List;
import java.util.SplittableRandom;

/**
 * What stays the same through a round.
 *
 * @param keys how many keys of each table are used
 * @param tight whether a node may run out of pages. If not, no write may be refused, no row evicted and no snapshot given up.
 */
record Setup(
        List<TableKind> tables,
        int partitions,
        int keys,
        int pageBytes,
        long memoryBytes,
        boolean tight,
        Durability durability) {
    static final long AMPLE_MEMORY = 64 << 20;

    static Setup random(SplittableRandom random) {
        List<TableKind> tables = List.of(TableKind.values());
        int partitions = 1 << random.nextInt(4);
        int keys = 100 << random.nextInt(5);
        int pageBytes = 512 << random.nextInt(4);
        boolean tight = random.nextBoolean();
        long leastPages = 32 + 2L * tables.size() * partitions;
        long memoryBytes = tight ? leastPages * pageBytes + keys * random.nextLong(100, 400) : AMPLE_MEMORY;
        Durability durability = random.nextInt(4) == 0 ? Durability.WRITTEN : Durability.SYNCED;
        return new Setup(tables, partitions, keys, pageBytes, memoryBytes, tight, durability);
    }

    boolean mayEvict(Key key) {
        return tight && key.table().evicts;
    }
}
