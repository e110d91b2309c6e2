package dev.shardleaf.core.internal.sync;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Turns a second thread away from an object that serves one at a time. Pages and latches trust such an object's state,
 * so a race on it must not be left to run. A call that only reads the heap needs no claim: it takes the {@link #version},
 * and {@linkplain #validate validates} that afterwards, which writes nothing.
 */
public final class OneThread implements AutoCloseable {
    /** Odd while the object is claimed. */
    private final AtomicLong version = new AtomicLong();

    private final String what;

    public OneThread(String what) {
        this.what = what;
    }

    /** Claims the object until the result is closed. */
    public OneThread claim() {
        long idle = version();
        if (!version.compareAndSet(idle, idle + 1)) {
            throw inUse();
        }
        return this;
    }

    /** Claims the object for good, unless it is in use. Returns whether it did. */
    public boolean tryRetire() {
        long current = version.get();
        return (current & 1) == 0 && version.compareAndSet(current, current + 1);
    }

    /** Starts a read, or throws if the object is claimed. */
    public long version() {
        long current = version.get();
        if ((current & 1) != 0) {
            throw inUse();
        }
        return current;
    }

    /** Throws if the object has been claimed since a read started, whose result or failure is then garbage. */
    public void validate(long versionAtStart) {
        VarHandle.acquireFence();
        if (version.get() != versionAtStart) {
            throw inUse();
        }
    }

    @Override
    public void close() {
        version.setRelease(version.getPlain() + 1);
    }

    private IllegalStateException inUse() {
        return new IllegalStateException(
                "The " + what + " is in use. It serves one thread at a time: give each its own.");
    }
}
