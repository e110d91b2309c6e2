package dev.shardleaf.micrometer;

import dev.shardleaf.Store;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;

/**
 * Binds meters for a store and each of its tables. Their names start with {@code shardleaf}, and they read the store
 * only when the registry asks. Thread-safe.
 *
 * <p>A daemon thread looks for new and dropped tables every five seconds. It ends, and the meters are removed, when
 * this binder or the store is closed. Close the binder before you bind another store under the same name.
 *
 * <p>Counters never fall. If a table is dropped and created again while its meters are still registered, they continue
 * from their last values. They recognise the new table by a count that is lower than before, or by a reading in between
 * that found no table.
 *
 * <p>Free-space buckets and single transfers have no meters, since they would create many time series. A rebalance
 * shows as {@code moving} partitions and as the rate of {@code shardleaf.table.received}.
 */
public final class ShardleafMetrics implements MeterBinder, AutoCloseable {
    private static final long REFRESH_MILLIS = 5000;

    private final Store store;
    private final Tags tags;
    private final IdentityHashMap<MeterRegistry, Binding> bindings = new IdentityHashMap<>();

    private boolean closed;

    /**
     * Creates a binder whose meters have the tag {@code store}, with a name that no other store in the registry has.
     */
    public ShardleafMetrics(Store store, String storeName) {
        this(store, storeName, Tags.empty());
    }

    /** Creates a binder whose meters have these tags too. */
    public ShardleafMetrics(Store store, String storeName, Iterable<Tag> moreTags) {
        this.store = Objects.requireNonNull(store, "store");
        this.tags = Tags.of(Objects.requireNonNull(moreTags, "moreTags"))
                .and("store", Objects.requireNonNull(storeName, "storeName"));
    }

    /**
     * Registers the meters, unless they are in this registry already.
     *
     * @throws IllegalStateException if this or the store is closed
     */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        if (closed) {
            throw new IllegalStateException("These metrics are closed. Create new ones.");
        }
        boolean first = bindings.isEmpty();
        bindings.computeIfAbsent(
                Objects.requireNonNull(registry, "registry"), unused -> new Binding(registry, store, tags));
        if (first) {
            Thread refresher = new Thread(null, this::refreshUntilClosed, "shardleaf-metrics", 0, false);
            refresher.setDaemon(true);
            refresher.start();
        }
        refresh();
    }

    /**
     * Adds the meters of new tables and removes those of dropped ones now, for a caller who cannot wait. If the store
     * is closed, it closes this.
     */
    public synchronized void refresh() {
        Set<String> tables;
        try {
            tables = store.tableNames();
        } catch (IllegalStateException storeClosed) {
            close();
            return;
        }
        bindings.values().forEach(binding -> binding.showTables(tables));
    }

    /** Removes the meters, and leaves the store open. Closing again does nothing. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
        bindings.values().forEach(Binding::remove);
        bindings.clear();
    }

    private synchronized void refreshUntilClosed() {
        while (!closed) {
            try {
                wait(REFRESH_MILLIS);
                refresh();
            } catch (InterruptedException e) {
                return;
            }
        }
    }
}
