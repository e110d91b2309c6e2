package dev.shardleaf.cli.node;

import dev.shardleaf.Cursor;
import dev.shardleaf.Partition;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.cli.node.Message.Kind;

/**
 * What a node holds after the transfer.
 *
 * @param payloadBytes the bytes of its keys and values
 * @param usedBytes the bytes of its pages in use
 * @param digest one number for the digests of all its partitions
 * @param heapBytes the heap that all its threads allocated during the transfer
 */
public record NodeReport(long entries, long payloadBytes, long usedBytes, long digest, long heapBytes) {
    /** Checks the store's structure and reads every row, so that a report does not rest on counters. */
    static NodeReport inspect(Store store, Table<byte[], byte[]> table, long heapBytes) {
        store.verify();
        long entries = 0;
        long payloadBytes = 0;
        long digest = 0;
        for (int number = 0; number < table.options().partitions(); number++) {
            Partition<byte[], byte[]> partition = table.partition(number);
            digest += partition.digest();
            try (Cursor<byte[], byte[]> rows = partition.scan()) {
                while (rows.next()) {
                    entries++;
                    payloadBytes += rows.key().length + rows.value().length;
                }
            }
        }
        return new NodeReport(entries, payloadBytes, store.stats().usedBytes(), digest, heapBytes);
    }

    static NodeReport fromAnswer(long[] numbers) {
        return new NodeReport(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
    }

    Message toAnswer() {
        return Message.of(Kind.ANSWER, entries, payloadBytes, usedBytes, digest, heapBytes);
    }

    public boolean holdsTheSameAs(NodeReport other) {
        return digest == other.digest && entries == other.entries && payloadBytes == other.payloadBytes;
    }
}
