package dev.shardleaf.cli.input;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.cli.console.CommandException;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the line of every key read so far. A pipe cannot be read a second time to look for a repeated key's first
 * line, and the heap may be too small for the keys, so they go into a store of their own.
 */
final class SeenKeys implements AutoCloseable {
    private final long maxMemoryBytes;
    private final Store store;
    private final Table<byte[], Long> lines;

    SeenKeys(long maxMemoryBytes) {
        this.maxMemoryBytes = maxMemoryBytes;
        store = Store.builder().maxMemory(maxMemoryBytes).open();
        lines = store.table("lines", Codecs.BYTES, Codecs.LONG);
    }

    int maxKeyBytes() {
        return lines.maxKeyBytes();
    }

    /** Records a key, and returns the line on which it came before, or null if it is new. */
    @Nullable
    Long add(byte[] key, long line) {
        try {
            return lines.putIfAbsent(key, line);
        } catch (StoreFullException e) {
            throw CommandException.outOfRoom(maxMemoryBytes);
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
