package dev.shardleaf;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Generates the keys that a web site's cache is asked for. */
final class Traces {
    private static final int REQUESTS = 80_000;
    private static final int PAGES = 20_000;

    /** A visitor comes back to a page within so many requests. */
    private static final int VISIT_REQUESTS = 500;

    private Traces() {}

    /** What a site's traffic is like. In each kind, the popularity of pages follows Zipf's law. */
    enum Kind {
        /** The same pages stay popular. */
        STEADY(0, 0, 1),
        /** Visitors ask again for what they have just seen, which favours LRU. */
        REVISITS(0.3, 0, 1),
        /** A crawler also asks for pages that no one asks for again. */
        CRAWLED(0.2, 0.15, 1),
        /** Half-way through, other pages become the popular ones. */
        SHIFTING(0.2, 0.05, 2);

        private final double revisits;
        private final double crawls;
        private final int phases;

        Kind(double revisits, double crawls, int phases) {
            this.revisits = revisits;
            this.crawls = crawls;
            this.phases = phases;
        }
    }

    static long[] generate(Kind kind, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[] cumulativeWeights = new double[PAGES];
        double total = 0;
        for (int rank = 0; rank < PAGES; rank++) {
            total += StrictMath.pow(rank + 1, -0.8);
            cumulativeWeights[rank] = total;
        }

        long[] keys = new long[REQUESTS];
        for (int request = 0; request < REQUESTS; request++) {
            double choice = random.nextDouble();
            if (choice < kind.crawls) {
                keys[request] = (long) PAGES + request;
            } else if (choice < kind.crawls + kind.revisits && request >= VISIT_REQUESTS) {
                keys[request] = keys[request - 1 - random.nextInt(VISIT_REQUESTS)];
            } else {
                int found = Arrays.binarySearch(cumulativeWeights, random.nextDouble(total));
                long rank = found < 0 ? -found - 1 : found;
                long shift = (long) (request * kind.phases / REQUESTS) * PAGES / kind.phases;
                keys[request] = (rank + shift) * 7_919 % PAGES; // A prime scatters the popular keys.
            }
        }
        return keys;
    }
}
