package dev.shardleaf.bench.embedded;

import dev.shardleaf.bench.harness.Keys;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Draws the keys of one batch after another, for a table that was loaded with the first entries. */
final class BatchKeys {
    static final int BATCH = 1_000;

    /** Where a batch's keys lie. No key occurs twice in a batch, and a new key never occurs again. */
    enum Kind {
        /** Loaded keys from anywhere. */
        SCATTERED("scattered"),
        /** Loaded keys that are neighbours in the table, ascending. */
        CLUSTERED("clustered"),
        /** New keys from anywhere. */
        SCATTERED_NEW("scattered, new"),
        /** New consecutive numbers from a random start, ascending. */
        CLUSTERED_NEW("clustered, new");

        final String title;

        Kind(String title) {
            this.title = title;
        }
    }

    private final long[] loadedInOrder;
    private long draw;
    private long nextNewIndex;

    BatchKeys(int entries) {
        loadedInOrder = LongStream.range(0, entries).map(Keys::at).sorted().toArray();
        nextNewIndex = entries;
    }

    long[] next(Kind kind) {
        return switch (kind) {
            case SCATTERED ->
                LongStream.generate(() -> Keys.at(Keys.pick(draw++, loadedInOrder.length)))
                        .distinct()
                        .limit(BATCH)
                        .toArray();
            case CLUSTERED -> {
                int first = Keys.pick(draw++, loadedInOrder.length - BATCH + 1);
                yield Arrays.copyOfRange(loadedInOrder, first, first + BATCH);
            }
            case SCATTERED_NEW ->
                LongStream.generate(() -> Keys.at(nextNewIndex++)).limit(BATCH).toArray();
            case CLUSTERED_NEW ->
                LongStream.iterate(Keys.at(nextNewIndex++), key -> key + 1)
                        .limit(BATCH)
                        .toArray();
        };
    }
}
