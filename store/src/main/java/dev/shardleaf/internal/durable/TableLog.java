package dev.shardleaf.internal.durable;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.durability.internal.EntryHandler;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.journal.PartitionJournal;
import dev.shardleaf.internal.journal.TableJournal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A table's part of a {@link StoreLog}. */
final class TableLog implements TableJournal {
    final StoreLog store;
    final int id;
    final String name;

    /** The most that the definition takes in a manifest. */
    volatile long entryBytes;

    /** Counts the bulk loads that failed. Their rows were in memory for a while, and never in the log. */
    final AtomicLong failedLoads = new AtomicLong();

    /** The partitions that have leased ids. */
    final Set<PartitionLog> leases = ConcurrentHashMap.newKeySet();

    private final PartitionState initialState;

    TableLog(StoreLog store, int id, String name, long entryBytes, PartitionState initialState) {
        this.store = store;
        this.id = id;
        this.name = name;
        this.entryBytes = entryBytes;
        this.initialState = initialState;
    }

    /**
     * The secret is the same each time the store opens, so the runs that a checkpoint wrote are still in the index's
     * order.
     */
    @Override
    public KeyHasher secret() {
        return store.secret.derive(id);
    }

    @Override
    public PartitionJournal partition(int number) {
        return new PartitionLog(this, number, initialState);
    }

    @Override
    public void redefined(TableDefinition definition) {
        Map<String, String> properties = TableProperties.of(definition);
        long bytes = StoreLog.entryBytes(definition);
        store.admitting(() -> store.log().commit(bytes, () -> append(entries -> entries.properties(id, properties))));
        entryBytes = bytes;
    }

    @Override
    public void dropped() {
        append(entries -> entries.dropTable(id));
        store.tables.remove(id);
        store.upkeep().wantSweep();
    }

    @Override
    public LoadJournal beginLoad() {
        store.admit(0);
        return new LoadFiles(this);
    }

    void append(Consumer<EntryHandler> entries) {
        store.log().append(id, entries);
    }
}
