package dev.shardleaf.cli.load;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.data.Tables;
import org.jspecify.annotations.Nullable;

/**
 * A file's rows, one for each key. Which row that is shows only at the end of the file, so they are first loaded into a
 * store in this process, which is closed as soon as the last has been handed out.
 */
public final class FileSource implements RowSource {
    /** Enough to keep the cores busy, and few enough for the least memory that a node may have. */
    private static final int PARTITIONS = 16;

    private final FileLoad load;
    private final long maxMemoryBytes;
    private final Store store;
    private @Nullable Cursor<byte[], byte[]> rows;
    private long expectedRows;

    public FileSource(FileLoad load, long maxMemoryBytes) {
        this.load = load;
        this.maxMemoryBytes = maxMemoryBytes;
        this.store = Store.builder().maxMemory(maxMemoryBytes).open();
    }

    @Override
    public String description() {
        return load.file().description();
    }

    @Override
    public Layout layout() {
        return load.file().layout();
    }

    @Override
    public long expectedRows() {
        return expectedRows;
    }

    @Override
    public @Nullable KeyValue next() {
        if (rows == null) {
            rows = loadAll();
        }
        if (rows.next()) {
            return new KeyValue(rows.key(), rows.value());
        }
        store.close();
        return null;
    }

    @Override
    public void close() {
        store.close();
        load.file().close();
    }

    private Cursor<byte[], byte[]> loadAll() {
        Table<byte[], byte[]> table = store.table(
                Tables.DEFAULT_NAME,
                Codecs.BYTES,
                Codecs.BYTES,
                TableOptions.defaults().partitions(PARTITIONS));
        try {
            expectedRows = load.into(table).changes();
        } catch (StoreFullException e) {
            throw CommandException.outOfRoom(maxMemoryBytes);
        }
        return table.scan();
    }
}
