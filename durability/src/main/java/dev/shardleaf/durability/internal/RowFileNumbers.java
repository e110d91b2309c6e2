package dev.shardleaf.durability.internal;

import java.util.Set;
import org.agrona.collections.LongHashSet;

/** Hands out the numbers of new files of rows, and knows which of them are still being written. Thread-safe. */
final class RowFileNumbers {
    private final LongHashSet claimed = new LongHashSet();
    private long last;

    RowFileNumbers(long last) {
        this.last = last;
    }

    synchronized long claim() {
        claimed.add(++last);
        return last;
    }

    synchronized void release(long number) {
        claimed.remove(number);
    }

    synchronized Set<Long> claimed() {
        return Set.copyOf(claimed);
    }
}
