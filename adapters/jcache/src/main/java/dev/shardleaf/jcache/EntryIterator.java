package dev.shardleaf.jcache;

import dev.shardleaf.Cursor;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Walks a cache's table. It holds nothing between calls, so it needs no closing. */
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
    private final EntryTable<K, V> table;
    private final Cursor<byte[], byte[]> cursor;
    private final Consumer<K> onAccess;
    private final Consumer<K> removal;
    private boolean isAhead;
    private boolean hasRow;
    private @Nullable K last;

    EntryIterator(EntryTable<K, V> table, Consumer<K> onAccess, Consumer<K> removal) {
        this.table = table;
        this.cursor = table.rows().scan();
        this.onAccess = onAccess;
        this.removal = removal;
    }

    @Override
    public boolean hasNext() {
        if (!isAhead) {
            hasRow = cursor.next();
            isAhead = true;
        }
        return hasRow;
    }

    @Override
    public Cache.Entry<K, V> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        isAhead = false;
        byte[] rowKey = cursor.key();
        byte[] row = cursor.value();
        K key = table.key(rowKey, row);
        last = key;
        onAccess.accept(key);
        return new ShardleafEntry<>(key, table.value(rowKey, row));
    }

    @Override
    public void remove() {
        K key = last;
        if (key == null) {
            throw new IllegalStateException("Call next() before each remove().");
        }
        last = null;
        removal.accept(key);
    }
}
