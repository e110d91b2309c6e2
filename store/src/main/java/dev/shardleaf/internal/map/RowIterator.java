package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A cursor as an iterator, of whatever a function reads from each row. */
public final class RowIterator<K, V, T> implements Iterator<T> {
    private final Table<K, V> table;
    private final Cursor<K, V> cursor;
    private final Function<Cursor<K, V>, T> reader;
    private boolean ahead;
    private @Nullable K lastKey;

    RowIterator(Table<K, V> table, Range<K> range, Function<Cursor<K, V>, T> reader) {
        this(table, table.scan(range), reader);
    }

    private RowIterator(Table<K, V> table, Cursor<K, V> cursor, Function<Cursor<K, V>, T> reader) {
        this.table = table;
        this.cursor = cursor;
        this.reader = reader;
    }

    public static <K, V> Stream<Map.Entry<K, V>> stream(Table<K, V> table, Cursor<K, V> cursor) {
        RowIterator<K, V, Map.Entry<K, V>> rows =
                new RowIterator<>(table, cursor, row -> new MapEntry<>(row.key(), row.value(), null));
        return StreamSupport.stream(rows.toSpliterator(Spliterator.DISTINCT), false);
    }

    @Override
    public boolean hasNext() {
        ahead = ahead || cursor.next();
        return ahead;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException("The scan has no more rows. Ask hasNext() first.");
        }
        ahead = false;
        lastKey = cursor.key();
        return reader.apply(cursor);
    }

    @Override
    public void remove() {
        if (lastKey == null) {
            throw new IllegalStateException("There is no row to remove. Call next() before each remove().");
        }
        table.remove(lastKey);
        lastKey = null;
    }

    /** It claims no size, because a stream fails if writers change that. */
    Spliterator<T> toSpliterator(int moreCharacteristics) {
        return Spliterators.spliteratorUnknownSize(
                this, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT | moreCharacteristics);
    }
}
