package dev.shardleaf.internal.versions;

/**
 * How many versions may wait on the heap in a layer of one table. Between writes a queue may hold an eighth of what its layer does,
 * within bounds for the whole table. So a short transaction's layer never needs a page, and in a large one each leaf takes many
 * keys at once.
 *
 * @param histories how many histories the table has, which share the bounds
 */
record QueueLimits(int histories) {
    private static final int PARTS_OF_LAYER = 8;
    private static final int MIN_BYTES = 32 << 10;
    private static final int MAX_BYTES = 4 << 20;

    /** A scan goes through a table's queues for each window, so it has them stored if they have more rows than this. */
    private static final int SCANNED_ROWS = 128;

    long bytes(Layer layer) {
        return Math.max(MIN_BYTES / histories, Math.min(MAX_BYTES / histories, layer.storedBytes() / PARTS_OF_LAYER));
    }

    /** Returns by how much a layer's queue is too long, which is not positive if it may stay. */
    long excessBytes(Layer layer) {
        return layer.queuedBytes() - bytes(layer);
    }

    boolean slowsScan(Layer layer) {
        return layer.queue.rows().size() > SCANNED_ROWS / histories;
    }
}
