package dev.shardleaf.cli.console;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** What to do if Ctrl-C or {@code kill} ends the command before this is closed. The JVM exits when that is done. */
public final class StopHook implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 30;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook;
    private volatile boolean stopping;

    private StopHook(Consumer<StopHook> action) {
        hook = new Thread(
                () -> {
                    stopping = true;
                    action.accept(this);
                },
                "shardleaf-stop");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Runs the action beside the command, which goes on meanwhile. */
    public static StopHook running(Runnable action) {
        return new StopHook(unused -> action.run());
    }

    /** Interrupts the calling thread, and gives it time to finish in good order and close this. */
    public static StopHook interrupting() {
        Thread command = Thread.currentThread();
        return new StopHook(stop -> {
            command.interrupt();
            stop.awaitClose();
        });
    }

    public boolean isStopping() {
        return stopping;
    }

    /** Waits until the command is stopped, or its thread is interrupted. */
    public static void awaitInterrupt() {
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
    }

    /** If the JVM is ending, this does not return, so that no result follows the news of the stop. */
    @Override
    public void close() {
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException ending) {
            while (true) {
                awaitInterrupt();
            }
        }
    }

    private void awaitClose() {
        try {
            closed.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
