package dev.shardleaf.bench.rebalance;

import java.io.IOException;
import java.time.Duration;
import java.util.function.BiConsumer;

/** One contender's node. It either supplies for as long as its JVM lives, or demands and stops, again and again. */
public interface Node {
    int PARTITIONS = 1_024;
    Duration PATIENCE = Duration.ofMinutes(5);

    /** Starts with these entries, and returns the loopback port on which it offers them. */
    int supply(Dataset dataset) throws IOException;

    /** Starts empty, and takes every partition. Returns the time from the first demand to the last partition. */
    Duration demand(int supplierPort) throws Exception;

    /** Visits the entries in this node's own memory. */
    void forEachLocal(BiConsumer<Long, byte[]> action);

    /** Returns the bytes of the pages in use. */
    long usedBytes();

    /** Stops a demander and frees its memory. */
    void stop();
}
