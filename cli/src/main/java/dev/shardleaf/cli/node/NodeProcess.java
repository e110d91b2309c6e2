package dev.shardleaf.cli.node;

import dev.shardleaf.cli.console.CommandException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The command's hold on one node: its process, its pipe, and a thread that reads what it sends. */
final class NodeProcess {
    private static final int KILLED_STATUS = 128 + 9;
    private static final int OUT_OF_HEAP_STATUS = 3;

    private final String role;
    private final NodeSettings settings;
    private final Process process;
    private final Pipe pipe;
    private volatile CompletableFuture<long[]> answer = new CompletableFuture<>();
    private volatile Consumer<Message> listener = message -> {};

    /** Starts the node. {@code onFailure} hears when it fails, when its pipe breaks, and when a listener throws. */
    NodeProcess(String role, NodeSettings settings, Consumer<Throwable> onFailure) {
        this.role = role;
        this.settings = settings;
        process = NodeJvm.start(role, settings);
        pipe = new Pipe(process.getInputStream(), process.getOutputStream());
        var reader = new Thread(this::readMessages, role + "-reader");
        reader.setDaemon(true);
        reader.setUncaughtExceptionHandler((thread, failure) -> onFailure.accept(failure));
        reader.start();
    }

    Pipe pipe() {
        return pipe;
    }

    /** Sets who gets, on the reading thread, the messages that are neither answers nor failures. */
    void listen(Consumer<Message> listener) {
        this.listener = listener;
    }

    /** Sends a request. The one before it must have been answered. */
    CompletableFuture<long[]> ask(Message request) {
        var next = new CompletableFuture<long[]>();
        answer = next;
        pipe.send(request);
        return next;
    }

    /** Throws what the user should hear if the process has ended. */
    void checkAlive() {
        if (!process.isAlive()) {
            String how = switch (process.exitValue()) {
                case KILLED_STATUS -> "was killed, by someone or by the system for lack of memory";
                case OUT_OF_HEAP_STATUS -> "ran out of heap; use fewer --partitions or --writers";
                default -> "ended with status " + process.exitValue();
            };
            throw CommandException.failed("The %s %s. The other node was stopped.".formatted(this, how));
        }
    }

    /** Ends the process at once, since it holds nothing that lasts, and waits until it is gone. */
    void kill() {
        // The process's own method would also close the pipe, and so wait for any thread that is writing to it.
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    private void readMessages() {
        while (true) {
            Message message = pipe.receive();
            switch (message.kind()) {
                case ANSWER -> answer.complete(message.numbers());
                case FULL -> throw CommandException.outOfRoom(settings.maxMemoryBytes());
                case FAILED -> throw CommandException.failed("The %s failed: %s".formatted(this, message.text()));
                default -> listener.accept(message);
            }
        }
    }

    @Override
    public String toString() {
        return role + " node (pid " + process.pid() + ")";
    }
}
