package dev.shardleaf.internal.versions;

import java.util.Collection;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whatever keeps pages for snapshots, listed once for each layer or era that it keeps, by the last snapshot that may need
 * that. So a snapshot that closes finds what was changed in its time, and visits nothing else. Thread-safe.
 */
final class Keepers {
    interface Keeper {
        /** Frees what no open snapshot needs. */
        void dropUnneeded();

        /** Joins what no open snapshot tells apart, which may take pages. */
        default void fold() {}
    }

    record Listing(long lastSnapshot, long serial) implements Comparable<Listing> {
        @Override
        public int compareTo(Listing other) {
            return lastSnapshot != other.lastSnapshot
                    ? Long.compare(lastSnapshot, other.lastSnapshot)
                    : Long.compare(serial, other.serial);
        }
    }

    private final ConcurrentSkipListMap<Listing, Keeper> listed = new ConcurrentSkipListMap<>();
    private final AtomicLong serials = new AtomicLong();

    /** The caller must then look at which snapshots are open: one that closed before this call has not found it. */
    Listing add(long lastSnapshot, Keeper keeper) {
        Listing listing = new Listing(lastSnapshot, serials.incrementAndGet());
        listed.put(listing, keeper);
        return listing;
    }

    void remove(Listing listing) {
        listed.remove(listing);
    }

    /** Returns a live view of those listed from one number up to, but not including, another. */
    Collection<Keeper> between(long from, long to) {
        return listed.subMap(new Listing(from, 0), new Listing(to, 0)).values();
    }

    Collection<Keeper> all() {
        return listed.values();
    }
}
