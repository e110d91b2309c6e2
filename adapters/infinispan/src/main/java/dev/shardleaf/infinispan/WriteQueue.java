package dev.shardleaf.infinispan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes writes from threads that must not block, and has one blocking thread at a time apply them in order. The writes
 * that arrive while a batch is being written form the next batch, so they share a sync. No write is delayed to fill a
 * batch.
 *
 * <p>The queue needs no limit of its own: Infinispan holds a key's lock until its write completes, and sends a state
 * transfer's next chunk only when the last is done.
 */
final class WriteQueue {
    private final Consumer<List<Write>> writer;
    private final Executor blockingThreads;

    /** Guards {@link #running} too. */
    private final Deque<Request> waiting = new ArrayDeque<>();

    private boolean running;

    /** Some writes, or else a task that runs alone. */
    private record Request(List<Write> writes, @Nullable Runnable task, CompletableFuture<Void> done) {}

    WriteQueue(Consumer<List<Write>> writer, Executor blockingThreads) {
        this.writer = writer;
        this.blockingThreads = blockingThreads;
    }

    /** Returns a stage that completes when each of the writes has its outcome. */
    CompletionStage<Void> write(List<Write> writes) {
        return add(new Request(writes, null, new CompletableFuture<>()));
    }

    /** Runs a task after the writes that came before it, and before those that come later. */
    CompletionStage<Void> run(Runnable task) {
        return add(new Request(List.of(), task, new CompletableFuture<>()));
    }

    /** The same, for a task that frees resources. If no blocking thread can be had, the thread that is refused runs it. */
    CompletionStage<Void> runEvenIfRefused(Runnable task) {
        AtomicBoolean begun = new AtomicBoolean();
        return run(() -> {
                    begun.set(true);
                    task.run();
                })
                .exceptionallyCompose(failure -> begun.get()
                        ? CompletableFuture.failedFuture(failure)
                        : CompletableFuture.runAsync(task, Runnable::run));
    }

    private CompletionStage<Void> add(Request request) {
        boolean wasIdle;
        synchronized (waiting) {
            waiting.add(request);
            wasIdle = !running;
            running = true;
        }
        if (wasIdle) {
            start(this::takeTurns);
        }
        return request.done();
    }

    private void start(Runnable turns) {
        try {
            blockingThreads.execute(turns);
        } catch (RuntimeException | OutOfMemoryError e) { // The pool is full, or the system has no thread.
            List<Request> refused;
            synchronized (waiting) {
                refused = List.copyOf(waiting);
                waiting.clear();
                running = false;
            }
            refused.forEach(request -> request.done().completeExceptionally(e));
        }
    }

    /** Passes the queue on before it completes a stage, because whoever hears of a write may write again and wait. */
    private void takeTurns() {
        List<Completions.Outcome> owed = new ArrayList<>();
        do {
            List<Request> turn = nextTurn();
            Throwable failure = perform(turn);
            turn.forEach(request -> owed.add(new Completions.Outcome(request.done(), failure)));
        } while (!stopIfEmpty() && !passOn());
        new Completions(owed, blockingThreads).run();
    }

    /** Takes the first request and, if that is no task, all that follow it up to the next task. */
    private List<Request> nextTurn() {
        synchronized (waiting) {
            List<Request> turn = new ArrayList<>(waiting.size());
            turn.add(waiting.remove());
            while (turn.get(0).task() == null
                    && !waiting.isEmpty()
                    && waiting.element().task() == null) {
                turn.add(waiting.remove());
            }
            return turn;
        }
    }

    private @Nullable Throwable perform(List<Request> turn) {
        try {
            Runnable task = turn.get(0).task();
            if (task != null) {
                task.run();
            } else {
                List<Write> writes = new ArrayList<>(turn.size());
                turn.forEach(request -> writes.addAll(request.writes()));
                writer.accept(writes);
            }
            return null;
        } catch (Throwable e) {
            return e;
        }
    }

    private boolean stopIfEmpty() {
        synchronized (waiting) {
            running = !waiting.isEmpty();
            return !running;
        }
    }

    /** Returns false if a full pool leaves the next turn to this thread, which would otherwise recurse once for each turn. */
    private boolean passOn() {
        AtomicReference<@Nullable Thread> caller = new AtomicReference<>(Thread.currentThread());
        start(() -> {
            if (!caller.compareAndSet(Thread.currentThread(), null)) {
                takeTurns();
            }
        });
        return caller.getAndSet(null) != null;
    }
}
