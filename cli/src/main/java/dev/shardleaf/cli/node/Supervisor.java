package dev.shardleaf.cli.node;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.StopHook;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Owns the node processes. It turns the first thing that goes wrong with any of them into one clear message, and ends
 * them all when it is closed or the command is interrupted.
 */
final class Supervisor implements AutoCloseable {
    /**
     * One event shows in several ways, in any order: Ctrl-C reaches the nodes as well as the command, and a node's death
     * breaks its peer's connection. This is how long we wait for the cause to show after a symptom.
     */
    private static final long SETTLE_MILLIS = 300;

    private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final StopHook stop;

    Supervisor(Progress progress) {
        stop = StopHook.running(() -> {
            killNodes();
            progress.say("shardleaf: Interrupted. Both nodes were stopped.");
        });
    }

    NodeProcess start(String role, NodeSettings settings) {
        var node = new NodeProcess(role, settings, failure::complete);
        nodes.add(node);
        return node;
    }

    /** Runs a step on a thread of its own, so that a node's failure ends the wait whatever the step is blocked on. */
    <T> T run(Supplier<T> step) {
        var result = new CompletableFuture<T>();
        var thread = new Thread(() -> result.complete(step.get()), "step");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((ignored, thrown) -> failure.complete(thrown));
        thread.start();
        CompletableFuture.anyOf(result, failure).join();
        if (failure.isDone()) {
            throw diagnose(failure.join());
        }
        return result.join();
    }

    private RuntimeException diagnose(Throwable symptom) {
        if (symptom instanceof CommandException known && known.exitStatus() == CommandException.BAD_INPUT) {
            return known;
        }
        new CompletableFuture<>()
                .completeOnTimeout(true, SETTLE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        nodes.forEach(NodeProcess::checkAlive);
        if (symptom instanceof UncheckedIOException broken) {
            return CommandException.failed("Lost touch with a node: " + broken.getCause() + ". Both were stopped.");
        }
        return symptom instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(symptom);
    }

    private void killNodes() {
        nodes.forEach(NodeProcess::kill);
    }

    /** After Ctrl-C this does not return, so the nodes' deaths are not reported as a failure. */
    @Override
    public void close() {
        killNodes();
        stop.close();
    }
}
