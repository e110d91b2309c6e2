package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Hashing;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.core.internal.RowList;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Finds the rows that a host wrote to a copy, and that its source has since removed as expired. The supply never touches such a
 * key, and the host has no write to send. No clock is asked: rows expire in the order of their deadlines, so the candidates
 * are the earliest, and the digests must confirm that.
 */
final class LapsedRows {
    private LapsedRows() {}

    /**
     * Hands over the removal of each, provided that they make up the whole difference. The partition is held exclusively.
     *
     * @param extraRows how many more rows the copy has than its source
     * @param extraDigest the copy's digest, less the source's
     */
    static void remove(
            LocalKeys localKeys, PartitionData data, long extraRows, long extraDigest, Consumer<RowList> remover) {
        LongStream.Builder deadlines = LongStream.builder();
        localKeys.forEachRowIn(data, row -> {
            if (row.deadline(0) != RowFormat.NEVER) {
                deadlines.add(row.deadline(0));
            }
        });
        long[] sorted = deadlines.build().sorted().toArray();
        if (extraRows > sorted.length) {
            return;
        }
        long last = sorted[(int) extraRows - 1];
        long[] digest = {0};
        localKeys.forEachRowIn(
                data, row -> digest[0] += row.deadline(0) <= last ? Hashing.digestWithDeadline(row, 0) : 0);
        if (digest[0] != extraDigest) {
            return;
        }
        RowBuffer removal = new RowBuffer();
        localKeys.forEachRowIn(data, row -> {
            if (row.deadline(0) <= last) {
                removal.clear();
                removal.addRemoval(row, 0);
                remover.accept(removal);
            }
        });
    }
}
