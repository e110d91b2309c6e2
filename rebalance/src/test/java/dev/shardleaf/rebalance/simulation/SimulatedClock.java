package dev.shardleaf.rebalance.simulation;

import dev.shardleaf.rebalance.internal.transport.Scheduler;

/** A time that passes only when it is told to. It wakes no one, since a simulation polls at every step. */
public class SimulatedClock implements Scheduler {
    private long now;

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public void wake() {}

    public void passMillis(long millis) {
        now += millis * 1_000_000;
    }
}
