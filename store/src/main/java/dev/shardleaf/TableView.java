package dev.shardleaf;

import dev.shardleaf.internal.TypedTableView;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The partitions of a table that are in certain states, from {@link Table#only}. It is live and thread-safe, and needs
 * no closing.
 *
 * <p>Each call chooses its partitions anew, and a scan keeps those that it opened with. It finishes a partition that
 * changes to another readable state, and does not add one that starts to match. If one stops being readable, it throws
 * as {@link Table#scan()} does.
 *
 * <p>When a query runs on several nodes, each chooses its partitions at its own moment. A partition that is handed off
 * between those moments may be seen twice or not at all, so repeat a query that overlapped a handoff.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface TableView<K, V> permits TypedTableView {
    /** Like {@link Table#scan()}, for these partitions. */
    default Cursor<K, V> scan() {
        return scan(Range.all());
    }

    /**
     * Like {@link #scan()}, for the keys from {@code from} up to but not including {@code to}.
     *
     * @throws IllegalArgumentException if {@code from} is greater than {@code to}
     */
    Cursor<K, V> scan(K from, K to);

    /**
     * Like {@link #scan()}, for a range and in its direction. Any range but {@link Range#all()} needs a {@code TREE}
     * index.
     */
    Cursor<K, V> scan(Range<K> range);

    /** Returns the rows of {@link #scan()} as a stream, which reads them as it goes and needs no closing. */
    default Stream<Map.Entry<K, V>> stream() {
        return stream(Range.all());
    }

    /** Like {@link #stream()}, for a range and in its direction. */
    Stream<Map.Entry<K, V>> stream(Range<K> range);

    /** Like {@link Table#size()}, for these partitions. */
    long size();
}
