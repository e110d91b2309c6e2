package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table that are being read through. Thread-safe.
 *
 * <p>A miss is listed before its loader runs, and its row is stored only if no write has overtaken it, which is asked under the key's lock. A
 * write overtakes under that lock too, or before it takes it. So a write that finds no miss came before the loader read its source, and one that
 * comes too late to overtake is applied after the loaded row. An overtaken miss leaves the list, so that no later caller shares what may be stale.
 */
public final class Misses {
    private final Map<ByteBuffer, Miss> listed = new ConcurrentHashMap<>();
    private final AtomicInteger loading = new AtomicInteger();

    public boolean isAnyLoading() {
        return loading.get() > 0;
    }

    /** Returns the miss that is listed for this one's key, which is this one if there was none. The caller must then {@link #end} it. */
    public Miss join(Miss fresh) {
        loading.incrementAndGet();
        Miss earlier = fresh;
        try {
            earlier = listed.putIfAbsent(keyOf(fresh.key, 0), fresh);
            return earlier == null ? fresh : earlier;
        } finally {
            if (earlier != null) {
                loading.decrementAndGet();
            }
        }
    }

    /** Gives the waiters the miss's answer, or this failure. */
    public void end(Miss miss, @Nullable Throwable failure) {
        loading.decrementAndGet();
        try {
            listed.remove(keyOf(miss.key, 0), miss);
        } finally {
            miss.end(failure);
        }
    }

    /** Notes that a key is being written, even if that changes nothing. */
    public void overtake(RowList keys, int row) {
        Miss miss = isAnyLoading() ? listed.get(keyOf(keys, row)) : null;
        if (miss != null) {
            overtake(miss);
        }
    }

    /** The same for many keys. Returns whether any was being loaded. */
    public boolean overtakeIf(Predicate<Miss> isWritten) {
        if (!isAnyLoading()) {
            return false;
        }
        List<Miss> overtaken = listed.values().stream().filter(isWritten).toList();
        overtaken.forEach(this::overtake);
        return !overtaken.isEmpty();
    }

    /** Returns a view of a key that can be looked up in a map. */
    public static ByteBuffer keyOf(RowList keys, int row) {
        return ByteBuffer.wrap(keys.array(), keys.keyOffset(row), keys.keyLength(row));
    }

    private void overtake(Miss miss) {
        miss.overtake();
        listed.remove(keyOf(miss.key, 0), miss);
    }
}
