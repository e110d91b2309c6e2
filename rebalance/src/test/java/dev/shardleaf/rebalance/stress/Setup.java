package dev.shardleaf.rebalance.stress;

import dev.shardleaf.Durability;
import java.util.List;
import java.util.SplittableRandom;

/**
 * What stays the same through a round.
 *
 * @param keys how many keys of each table are used
 * @param tight whether a node may run out of pages. If not, no write may be refused, no row evicted and no snapshot given up.
 * @param listens whether a listener names the evicted keys. Without one, writes take other paths, and only the count is known.
 * @param diskFills whether a node's disk is now and then full
 */
record Setup(
        List<TableKind> tables,
        int partitions,
        int keys,
        int pageBytes,
        long memoryBytes,
        boolean tight,
        Durability durability,
        boolean listens,
        boolean diskFills) {
    static final long AMPLE_MEMORY = 64 << 20;

    /** The seeds go through the modes of durability in order, so that even a short run has each. */
    static Setup random(long seed, SplittableRandom random) {
        List<TableKind> tables = List.of(TableKind.values());
        int partitions = 1 << random.nextInt(4);
        int keys = 100 << random.nextInt(5);
        int pageBytes = 512 << random.nextInt(4);
        boolean tight = random.nextBoolean();
        long leastPages = 32 + 2L * tables.size() * partitions;
        long memoryBytes = tight ? leastPages * pageBytes + keys * random.nextLong(100, 400) : AMPLE_MEMORY;
        List<Durability> modes = List.of(Durability.values());
        Durability durability = modes.get(Math.floorMod(seed, modes.size()));
        boolean listens = tight && random.nextBoolean();
        boolean diskFills = random.nextInt(3) == 0;
        return new Setup(tables, partitions, keys, pageBytes, memoryBytes, tight, durability, listens, diskFills);
    }

    boolean mayEvict(Key key) {
        return tight && key.table().evicts;
    }
}
