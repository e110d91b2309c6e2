package dev.shardleaf.internal;

import dev.shardleaf.ConflictException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Transaction;
import dev.shardleaf.internal.catalog.Catalog;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a transaction until it commits. */
final class Retries {
    static final int MAX_ATTEMPTS = 100;

    private static final long FIRST_PAUSE_NANOS = 10_000;
    private static final int DOUBLINGS = 10;

    private Retries() {}

    /** Only the commit's own conflict leads to another attempt: one that the work throws is some other transaction's. */
    static <T extends @Nullable Object> T run(Catalog catalog, Function<? super Transaction, ? extends T> work) {
        Objects.requireNonNull(work, "work");
        for (int attempt = 1; ; attempt++) {
            try (TypedTransaction transaction = new TypedTransaction(catalog)) {
                T result = work.apply(transaction);
                try {
                    if (!transaction.hasEnded()) {
                        transaction.commit();
                    }
                    return result;
                } catch (ConflictException e) {
                    if (attempt == MAX_ATTEMPTS) {
                        e.addSuppressed(new ShardleafException("It lost " + MAX_ATTEMPTS + " times in a row."));
                        throw e;
                    }
                }
            }
            // A random pause, so that the losers do not all meet again.
            LockSupport.parkNanos(
                    ThreadLocalRandom.current().nextLong(FIRST_PAUSE_NANOS << Math.min(attempt, DOUBLINGS)));
        }
    }
}
