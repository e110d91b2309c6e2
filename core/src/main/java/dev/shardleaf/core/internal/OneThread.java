package dev.shardleaf.core.internal;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Turns a second thread away from an object that serves one at a time. Pages and latches trust such an object's state,
 * so a race on it must not be left to run.
 */
public final class OneThread implements AutoCloseable {
    private final AtomicBoolean busy = new AtomicBoolean();
    private final String what;

    public OneThread(String what) {
        this.what = what;
    }

    /** Claims the object until the result is closed. */
    public OneThread claim() {
        if (!busy.compareAndSet(false, true)) {
            throw new IllegalStateException(
                    "The " + what + " is in use. It serves one thread at a time: give each its own.");
        }
        return this;
    }

    @Override
    public void close() {
        busy.setRelease(false);
    }
}
