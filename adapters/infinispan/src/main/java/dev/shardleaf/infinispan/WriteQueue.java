package dev.shardleaf.infinispan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes writes from threads that must not wait, and has one blocking thread at a time do them in their order. All that
 * arrive during one turn make the next turn's batch, so they share a sync, and none is held back to wait for company.
 *
 * <p>The queue needs no bound of its own: Infinispan holds a key's lock until its write completes, and sends a state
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

    private CompletionStage<Void> add(Request request) {
        boolean wasIdle;
        synchronized (waiting) {
            waiting.add(request);
            wasIdle = !running;
            running = true;
        }
        if (wasIdle) {
            startTurn();
        }
        return request.done();
    }

    private void startTurn() {
        try {
            blockingThreads.execute(this::takeTurn);
        } catch (RuntimeException e) { // Infinispan's pools refuse with exceptions of their own.
            List<Request> refused;
            synchronized (waiting) {
                refused = List.copyOf(waiting);
                waiting.clear();
                running = false;
            }
            refused.forEach(request -> request.done().completeExceptionally(e));
        }
    }

    private void takeTurn() {
        List<Request> turn = nextTurn();
        Throwable failure = perform(turn);
        passOn(); // First, because whoever hears of a write may write again and wait.
        new Completions(turn.stream().map(Request::done).toList(), failure, blockingThreads).run();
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

    private void passOn() {
        boolean more;
        synchronized (waiting) {
            more = !waiting.isEmpty();
            running = more;
        }
        if (more) {
            startTurn();
        }
    }
}
