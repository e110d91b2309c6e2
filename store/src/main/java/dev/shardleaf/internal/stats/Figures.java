package dev.shardleaf.internal.stats;

import dev.shardleaf.Stats;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.meters.Meters;

/** The counts that the figures of a store and of a table share. */
public sealed interface Figures extends Stats permits StoreFigures, TableFigures {
    Meters.Reading counts();

    @Override
    default long hits() {
        return counts().of(Count.HITS);
    }

    @Override
    default long misses() {
        return counts().of(Count.MISSES);
    }

    @Override
    default long expirations() {
        return counts().of(Count.EXPIRATIONS);
    }

    @Override
    default long evictions() {
        return counts().of(Count.EVICTIONS);
    }

    @Override
    default long rowsReceived() {
        return counts().of(Count.ROWS_RECEIVED);
    }

    @Override
    default long rowsRolledBack() {
        return counts().of(Count.ROWS_ROLLED_BACK);
    }
}
