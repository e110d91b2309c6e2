package dev.shardleaf.infinispan;

import dev.shardleaf.ShardleafException;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.infinispan.Cache;
import org.infinispan.commons.util.concurrent.CompletableFutures;
import org.infinispan.factories.impl.BasicComponentRegistry;
import org.infinispan.lifecycle.ComponentStatus;
import org.infinispan.persistence.manager.PersistenceManager;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.PersistenceException;
import org.infinispan.statetransfer.StateTransferManager;

/**
 * Writes a state transfer's entries to a cache's stores, and holds the transfer up while one is refused. Thread-safe.
 *
 * <p>If such a write failed, Infinispan would log it and count the segment as received, and the old owners would drop
 * theirs. While it is merely unfinished they keep the segment and answer its reads. So a refused entry is tried again
 * until it fits, its segment stops arriving, or the cache stops. Each sender has only one chunk of entries under way, which
 * bounds how many wait here.
 */
final class TransferWriter {
    private static final long RETRY_MILLIS = 500;

    private final Cache<?, ?> cache;
    private final PersistenceManager stores;
    private final StateTransferManager transfers;
    private final IntPredicate isArriving;
    private final Executor later;
    private final AtomicInteger waitingEntries = new AtomicInteger();

    private record Put(MarshallableEntry<?, ?> entry, int segment, long flags, CompletableFuture<Void> done) {}

    TransferWriter(InitializationContext context, BasicComponentRegistry components) {
        this.cache = context.getCache();
        this.stores = components.getComponent(PersistenceManager.class).wired();
        this.transfers = components.getComponent(StateTransferManager.class).wired();
        this.isArriving = Arrivals.in(context);
        this.later = CompletableFuture.delayedExecutor(
                RETRY_MILLIS, TimeUnit.MILLISECONDS, context.getNonBlockingExecutor());
    }

    CompletionStage<Void> write(MarshallableEntry<?, ?> entry, int segment, long flags) {
        Put put = new Put(entry, segment, flags, new CompletableFuture<>());
        return writeOnce(put).exceptionallyCompose(failure -> {
            if (waitingEntries.getAndIncrement() == 0) {
                report(segment, CompletableFutures.extractException(failure));
            }
            retry(put, failure);
            return put.done().whenComplete((unused, lastFailure) -> waitingEntries.decrementAndGet());
        });
    }

    private CompletionStage<Void> writeOnce(Put put) {
        try {
            return stores.writeToAllNonTxStores(
                    put.entry(), put.segment(), PersistenceManager.AccessMode.PRIVATE, put.flags());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void retry(Put put, Throwable failure) {
        later.execute(() -> {
            if (hasLeft() || !isArriving.test(put.segment())) {
                put.done().completeExceptionally(failure);
            } else {
                writeOnce(put).whenComplete((unused, again) -> {
                    if (again == null) {
                        put.done().complete(null);
                    } else {
                        retry(put, again);
                    }
                });
            }
        });
    }

    /**
     * A cache that is stopping could still confirm the segment, so its writes fail only once it has stopped. Not so with
     * transactions: the stop waits for them, and a chunk whose transaction failed does not count as received.
     */
    private boolean hasLeft() {
        ComponentStatus status = cache.getStatus();
        return status.isStopping()
                ? cache.getCacheConfiguration().transaction().transactionMode().isTransactional()
                : !status.allowInvocations() && !status.startingUp();
    }

    private void report(int segment, Throwable failure) {
        String message =
                ("Cache '%s' cannot store segment %d, which stays with its old owners until it can. If the store is"
                                + " full, remove entries or restart this member with a higher max-memory. %s")
                        .formatted(cache.getName(), segment, failure.getMessage());
        Warnings.warn(message);
        if (failure.getCause() instanceof ShardleafException
                && cache.getCacheConfiguration().clustering().stateTransfer().awaitInitialTransfer()) {
            failStart(new PersistenceException(message, failure));
        }
    }

    /**
     * Makes a cache that is still waiting for its first state fail to start, which takes it out of the cluster. It does
     * nothing to one that has started. Infinispan has no public way to end that wait with a cause.
     */
    private void failStart(PersistenceException cause) {
        try {
            Field wait = transfers.getClass().getDeclaredField("initialStateTransferComplete");
            wait.setAccessible(true);
            ((CompletableFuture<?>) wait.get(transfers)).completeExceptionally(cause);
        } catch (ReflectiveOperationException | RuntimeException otherInfinispan) {
            // The start then fails at the state transfer's timeout, and the warning has the cause.
        }
    }
}
