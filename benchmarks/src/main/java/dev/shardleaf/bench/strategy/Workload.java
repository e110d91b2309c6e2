package dev.shardleaf.bench.strategy;

import dev.shardleaf.bench.harness.Keys;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The keys of one table of random keys, and the keys of the samples that are written to it. */
final class Workload {
    /** The rows of one sample, and so the largest batch. */
    static final int ROWS = 100_000;

    enum Pattern {
        NEW_SCATTERED("new, scattered"),
        NEW_CLUSTERED("new, clustered"),
        EXISTING_SCATTERED("existing, scattered"),
        EXISTING_CLUSTERED("existing, clustered");

        final String label;

        Pattern(String label) {
            this.label = label;
        }

        boolean addsKeys() {
            return this == NEW_SCATTERED || this == NEW_CLUSTERED;
        }
    }

    private final long[] sortedKeys;
    private final SplittableRandom random = new SplittableRandom(1);

    Workload(int entries) {
        sortedKeys = LongStream.range(0, entries).map(Keys::at).sorted().toArray();
    }

    /** Returns keys for batches of this size. The keys of a clustered batch are neighbours. */
    long[] sample(Pattern pattern, int batchSize) {
        long[] keys = new long[ROWS];
        for (int first = 0; first < ROWS; first += batchSize) {
            int start = random.nextInt(sortedKeys.length - batchSize + 1);
            for (int i = 0; i < batchSize; i++) {
                keys[first + i] = switch (pattern) {
                    case NEW_SCATTERED -> random.nextLong();
                    case NEW_CLUSTERED -> sortedKeys[start] + 1 + i;
                    case EXISTING_SCATTERED -> sortedKeys[random.nextInt(sortedKeys.length)];
                    case EXISTING_CLUSTERED -> sortedKeys[start + i];
                };
            }
        }
        return keys;
    }
}
