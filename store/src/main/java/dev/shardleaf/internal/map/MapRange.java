package dev.shardleaf.internal.map;

import dev.shardleaf.Range;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.internal.encoding.Bounds;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The encoded keys that a view shows, and its direction. Immutable. An edge remembers whether it is inclusive, because
 * a view of a view may end at an exclusive edge only if it excludes that key too.
 */
public record MapRange(@Nullable Edge low, @Nullable Edge high, boolean descending) {
    public static final MapRange WHOLE = new MapRange(null, null, false);

    @SuppressWarnings("ArrayRecordComponent") // Edges are never compared, and never leave this package.
    record Edge(byte[] key, boolean inclusive) {}

    boolean isWhole() {
        return low == null && high == null;
    }

    boolean contains(byte[] key) {
        return admits(new Edge(key, true));
    }

    /** Returns whether a narrower range may end at this edge. */
    boolean admits(Edge edge) {
        return !reachesPast(edge, low, -1) && !reachesPast(edge, high, 1);
    }

    MapRange reversed() {
        return new MapRange(low, high, !descending);
    }

    /** Leaves out what comes before the edge, in this range's direction. */
    MapRange startingAt(Edge edge) {
        return descending ? withHigh(edge) : withLow(edge);
    }

    /** Leaves out what comes after the edge, in this range's direction. */
    MapRange endingAt(Edge edge) {
        return descending ? withLow(edge) : withHigh(edge);
    }

    <K> Range<K> toRange() {
        return new Bounds<>(
                null,
                low == null ? null : codec -> low.inclusive ? low.key : Bytes.successor(low.key),
                high == null ? null : codec -> high.inclusive ? Bytes.successor(high.key) : high.key,
                descending);
    }

    private MapRange withLow(Edge edge) {
        return reachesPast(edge, low, -1) ? this : new MapRange(edge, high, descending);
    }

    private MapRange withHigh(Edge edge) {
        return reachesPast(edge, high, 1) ? this : new MapRange(low, edge, descending);
    }

    /** Returns whether an edge lies outside a limit, whose outside is upwards for 1 and downwards for -1. */
    private static boolean reachesPast(Edge edge, @Nullable Edge limit, int outwards) {
        if (limit == null) {
            return false;
        }
        int order = outwards * Arrays.compareUnsigned(edge.key, limit.key);
        return order > 0 || (order == 0 && edge.inclusive && !limit.inclusive);
    }
}
