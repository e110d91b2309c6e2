package dev.shardleaf.internal.versions;

import dev.shardleaf.SnapshotTooOldException;
import dev.shardleaf.core.internal.sync.Closures;
import org.jspecify.annotations.Nullable;

/** A snapshot's number, which orders it among the others, and whether it is open, closed or failed. Thread-safe. */
public final class Viewpoint {
    /** "snapshot" or "transaction", for messages. */
    public final String what;

    public final long number;
    volatile @Nullable String failure;

    private final Snapshots snapshots;
    private volatile boolean closed;

    Viewpoint(Snapshots snapshots, long number, String what) {
        this.snapshots = snapshots;
        this.number = number;
        this.what = what;
    }

    /** Throws if the snapshot has been closed or has failed. If it returns, what was read before the call is valid. */
    public void checkOpen() {
        snapshots.pool.readGate().checkNotClosed();
        if (closed) {
            throw new IllegalStateException("The " + what + " has ended. Open a new one.");
        }
        String why = failure;
        if (why != null) {
            throw new SnapshotTooOldException(why);
        }
    }

    public boolean isClosed() {
        return closed;
    }

    /** Ends the snapshot, and frees what only it needed. Closing again does nothing. */
    public void close() {
        if (!closed) {
            Closures.admitWrite(snapshots.pool);
            closed = true;
            if (snapshots.pool.writeGate().tryEnter()) { // Or else the store is closed, and its pages are gone.
                try {
                    closeInsideGate();
                } finally {
                    snapshots.pool.writeGate().leave();
                }
            }
        }
    }

    /** Like {@link #close}, for a caller who is inside the write gate and holds no other lock. */
    public void closeInsideGate() {
        closed = true;
        snapshots.release(this);
    }
}
