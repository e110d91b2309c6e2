package dev.shardleaf.rebalance.internal.transport;

/** What a {@link Machine} needs from whatever runs it. Any thread may call it. */
public interface Scheduler {
    /** A clock that only goes forward. It starts near zero, so times can be compared and added freely. */
    long nanos();

    /** Asks for the machine to be polled soon. */
    void wake();
}
