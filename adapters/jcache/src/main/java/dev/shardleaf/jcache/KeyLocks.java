package dev.shardleaf.jcache;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Reentrant locks, one for each hash code, which exist only while they are held. All 32 bits count, so a slow holder
 * delays only keys with its hash code. A batch never waits while it holds some of its own keys, so batches cannot
 * deadlock. If the application's nested calls would deadlock, one of them fails.
 */
final class KeyLocks {
    /** The lock that each thread waits for. It covers all caches, because a deadlock can involve several. */
    private static final Map<Thread, Hold> AWAITED = new ConcurrentHashMap<>();

    /** The outermost hold of each thread that has one. */
    private static final Map<Thread, Hold> OUTERMOST = new ConcurrentHashMap<>();

    private static final class Hold {
        final Thread owner = Thread.currentThread();
        final List<Integer> hashes = new ArrayList<>();
        final CompletableFuture<@Nullable Void> released = new CompletableFuture<>();
    }

    private final Map<Integer, Hold> held = new ConcurrentHashMap<>();

    /**
     * Returns whether the calling thread has keys of any cache locked. If so, it may wait only in this class, which
     * detects deadlocks.
     */
    static boolean areHeld() {
        return OUTERMOST.containsKey(Thread.currentThread());
    }

    /** Gives the work all the keys, locked: at once those that are free, and the others as they become so. */
    <K> void withLocks(List<K> keys, ToIntFunction<K> hash, Consumer<List<K>> work) {
        for (List<K> left = keys; !left.isEmpty(); ) {
            List<K> locked = new ArrayList<>(left.size());
            List<K> busy = new ArrayList<>();
            Hold hold = new Hold();
            Hold obstacle = null;
            try {
                OUTERMOST.putIfAbsent(hold.owner, hold);
                for (K key : left) {
                    Hold other = tryLock(hash.applyAsInt(key), hold);
                    (other == null ? locked : busy).add(key);
                    obstacle = other == null ? obstacle : other;
                }
                if (!locked.isEmpty()) {
                    work.accept(locked);
                }
            } finally {
                hold.hashes.forEach(each -> held.remove(each, hold));
                hold.released.complete(null);
                OUTERMOST.remove(hold.owner, hold);
            }
            if (obstacle != null) {
                await(obstacle);
            }
            left = busy;
        }
    }

    /** Returns the hold of another thread that is in the way, or null. */
    private @Nullable Hold tryLock(Integer hash, Hold hold) {
        hold.hashes.add(hash);
        Hold other = held.putIfAbsent(hash, hold);
        return other == null || other.owner == hold.owner ? null : other;
    }

    private static void await(Hold hold) {
        AWAITED.put(Thread.currentThread(), hold);
        try {
            if (leadsBackHere(hold)) {
                throw new CacheException(
                        "This call would deadlock: another thread holds its key, and waits for one that this thread"
                                + " holds. Have processors, loaders, writers and listeners use other keys in one order.");
            }
            hold.released.join();
        } finally {
            AWAITED.remove(Thread.currentThread());
        }
    }

    private static boolean leadsBackHere(Hold first) {
        Set<Hold> chain = new HashSet<>();
        for (Hold hold = first; hold != null && chain.add(hold); hold = AWAITED.get(hold.owner)) {
            if (hold.owner == Thread.currentThread()) {
                return chain.stream().noneMatch(link -> link.released.isDone());
            }
        }
        return false;
    }
}
