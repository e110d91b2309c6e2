package dev.shardleaf.internal.partition;

/** The ids that one writer has reserved and not yet used. One thread at a time. */
public final class IdBlock {
    private final IdCounter counter;
    private long next;
    private long end;

    public IdBlock(IdCounter counter) {
        this.counter = counter;
    }

    /** Returns the next id, without using it. If there is none, it first reserves {@code count}. */
    public long peek(long count) {
        next = Math.min(end, Math.max(next, counter.floor()));
        if (next == end) {
            next = counter.reserve(count);
            end = next + count;
        }
        return next;
    }

    /** Uses ids up, from the counter too if the block has too few. */
    public void advance(long count) {
        long lacking = count - (end - next);
        next = Math.min(end, next + count);
        if (lacking > 0) {
            counter.reserve(lacking);
        }
    }

    public void giveBack() {
        if (next < end) {
            counter.giveBack(next, end);
            next = end;
        }
    }
}
