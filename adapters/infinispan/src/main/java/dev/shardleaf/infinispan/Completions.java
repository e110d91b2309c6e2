package dev.shardleaf.infinispan;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Completes the stages of one batch, or of several that one thread has written in a row.
 *
 * <p>Completing a stage runs Infinispan's code and its user's, which may wait for a later stage of the same batch, or
 * for the key lock that it holds. A thread for each stage would cost more than its write. So before a thread completes
 * a stage while others are pending, it starts a watcher, which takes over if the pending ones stop being completed.
 */
final class Completions {
    private static final long PATIENCE_NANOS = 1_000_000;

    private final List<Outcome> stages;
    private final Executor blockingThreads;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicBoolean reliefCalled = new AtomicBoolean();

    /** A stage, and what it is to fail with, or null. */
    record Outcome(CompletableFuture<Void> stage, @Nullable Throwable failure) {
        void complete() {
            if (failure == null) {
                stage.complete(null);
            } else {
                stage.completeExceptionally(failure);
            }
        }
    }

    Completions(List<Outcome> stages, Executor blockingThreads) {
        this.stages = stages;
        this.blockingThreads = blockingThreads;
    }

    void run() {
        for (int i = taken.getAndIncrement(); i < stages.size(); i = taken.getAndIncrement()) {
            if (i + 1 < stages.size() && reliefCalled.compareAndSet(false, true)) {
                callRelief();
            }
            stages.get(i).complete();
        }
    }

    private void callRelief() {
        Thread caller = Thread.currentThread();
        try {
            blockingThreads.execute(() -> {
                // A full pool has the caller run the task, which would recurse once for each stage.
                if (!Thread.currentThread().equals(caller)) {
                    awaitStandstill();
                    reliefCalled.set(false);
                    run();
                }
            });
        } catch (RuntimeException | OutOfMemoryError refused) {
            // The threads that are here do the rest.
        }
    }

    private void awaitStandstill() {
        for (int before = -1, now = taken.get(); now != before && now < stages.size(); now = taken.get()) {
            before = now;
            LockSupport.parkNanos(PATIENCE_NANOS);
        }
    }
}
