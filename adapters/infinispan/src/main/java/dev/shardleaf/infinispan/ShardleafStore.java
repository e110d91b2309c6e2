package dev.shardleaf.infinispan;

import dev.shardleaf.Store;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.infinispan.Cache;
import org.infinispan.commons.configuration.ConfiguredBy;
import org.infinispan.commons.util.EnumUtil;
import org.infinispan.commons.util.IntSet;
import org.infinispan.context.Flag;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.persistence.manager.PersistenceManager;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.NonBlockingStore;
import org.infinispan.persistence.spi.PersistenceException;
import org.infinispan.util.concurrent.BlockingManager;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * Keeps a cache's entries in Shardleaf's off-heap pages, and in a directory if it has one. Infinispan creates and calls
 * it; add it to a cache with {@link ShardleafStoreConfigurationBuilder} or the element {@code shardleaf-store}.
 *
 * <p>Thread-safe. A lookup or a write that fails, as in a full store, fails its stage with a
 * {@link PersistenceException} that has the cause. If a clear or a purge fails, reads and writes fail until a clear
 * succeeds.
 *
 * <h2>Keys, values and limits</h2>
 *
 * <p>Strings, {@code Long}, {@code Integer} and byte arrays are stored directly, and so is everything in a cache with
 * an encoding. Other objects go through Infinispan's marshaller, and such keys are equal when their bytes are. Those
 * bytes can change between major versions: a {@code UUID} key written under 15.2 is not found under 16.0.
 *
 * <p>A key of more than 1,021 bytes is indexed by its SHA-256, and stored whole beside the value. A value, its metadata
 * and such a key may take 16 MiB together. A larger write fails, and the old value stays.
 *
 * <p>A cache may have up to 65,536 segments, or it does not start. Each segment that has entries takes at least two
 * pages, or 8 KiB.
 *
 * <h2>Threads</h2>
 *
 * <p>Lookups only touch memory, and so do writes without a directory. They run on the caller's thread, because waking
 * another thread would take longer. In a nearly full store, such a write may also compact the store.
 *
 * <p>With a directory, one of Infinispan's blocking threads at a time writes for a cache. It combines the writes that
 * are waiting into one batch, in their order, so that they share a sync. Each write still succeeds or fails by itself,
 * unless the disk fails. A write may be refused if the blocking pool is full. Iteration, {@code size}, {@code clear}
 * and the removal of segments run on blocking threads too.
 *
 * <h2>Expiry</h2>
 *
 * <p>An entry expires at the earlier of its lifespan and its max-idle. Max-idle counts from the entry's last write to
 * this store, because Infinispan does not tell stores about reads.
 *
 * <p>An expired entry leaves the off-heap memory promptly, and waits on the heap until Infinispan's reaper reports it
 * to the listeners. The reaper is called early when a cache has 8 MiB of such entries. Past 32 MiB, further expirations
 * are not reported, and a warning is logged. Entries that expire while their cache is stopped may not be reported
 * either.
 *
 * <h2>State transfer</h2>
 *
 * <p>The store adds an interceptor to each replicated or distributed cache. It keeps an arriving entry from overwriting
 * a newer write, and makes a node own a segment only once its store has all of that segment's entries.
 *
 * <p>If those entries do not fit while the cache is starting, the start fails with {@code StoreFullException} or
 * {@code DiskFullException} as the root cause. Later, or with {@code await-initial-transfer="false"}, the node logs a
 * warning and retries twice a second. Removing entries helps until the state transfer's {@code timeout}. After that,
 * the node must be restarted with more room. While a rebalance waits, stopping a node that sends state may take until
 * that timeout.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@ConfiguredBy(ShardleafStoreConfiguration.class)
public final class ShardleafStore<K, V> implements NonBlockingStore<K, V> {
    private final UnaryOperator<byte[]> digest;

    /** The threads whose next call is a state transfer's {@link #write}. */
    private final Set<Thread> transferring = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Started<K, V> started;

    /**
     * The latest {@link #clear}. Infinispan neither waits for the one that purges a clustered cache nor looks at its
     * outcome. So reads and writes wait for it here, and fail if it has, rather than see or be wiped with the old entries.
     */
    private volatile CompletableFuture<Void> cleared = CompletableFuture.completedFuture(null);

    private record Started<K, V>(String cache, CacheTable<K, V> table, WriteQueue queue, BlockingManager blocking) {}

    /** Infinispan calls this. */
    public ShardleafStore() {
        this(EntryFormat::sha256);
    }

    ShardleafStore(UnaryOperator<byte[]> digest) {
        this.digest = digest;
    }

    /**
     * Returns the store that holds a running cache's entries, for its statistics, {@code backup}, {@code compact} or
     * {@code verify}. It belongs to Infinispan, so do not close it or change the caches' tables.
     *
     * @throws IllegalArgumentException if the cache has no Shardleaf store
     * @throws IllegalStateException if that store is not running
     */
    public static Store unwrap(Cache<?, ?> cache) {
        PersistenceManager persistence = ComponentRegistry.componentOf(cache, PersistenceManager.class);
        for (ShardleafStore<?, ?> store : persistence.getStores(ShardleafStore.class)) {
            return store.store();
        }
        throw new IllegalArgumentException(
                "Cache '%s' has no Shardleaf store. Add one to its persistence.".formatted(cache.getName()));
    }

    Store store() {
        return started().table().pool().store();
    }

    @Override
    public CompletionStage<Void> start(InitializationContext context) {
        String cache = context.getCache().getName();
        BlockingManager blocking = context.getBlockingManager();
        return blocking.runBlocking(
                () -> {
                    LateWrite.refuseAny(context);
                    TransferInterceptor.install(context);
                    CacheTable<K, V> table = CacheTable.open(context, digest);
                    WriteQueue queue = new WriteQueue(table::write, blocking.asExecutor("shardleaf-" + cache));
                    started = new Started<>(cache, table, queue, blocking);
                },
                "shardleaf-start");
    }

    @Override
    public CompletionStage<Void> stop() {
        return close(false);
    }

    @Override
    public CompletionStage<Void> destroy() {
        return close(true);
    }

    @Override
    public Set<Characteristic> characteristics() {
        // Infinispan changes the set that it gets.
        return EnumSet.of(Characteristic.BULK_READ, Characteristic.SEGMENTABLE, Characteristic.EXPIRATION);
    }

    @Override
    public CompletionStage<@Nullable MarshallableEntry<K, V>> load(int segment, Object key) {
        return attempt(store -> CompletableFuture.completedFuture(store.table().load(segment, key)));
    }

    @Override
    public CompletionStage<Boolean> containsKey(int segment, Object key) {
        return attempt(store -> CompletableFuture.completedFuture(store.table().contains(segment, key)));
    }

    @Override
    public CompletionStage<Void> write(int segment, MarshallableEntry<? extends K, ? extends V> entry) {
        boolean transferred = !transferring.isEmpty() && transferring.remove(Thread.currentThread());
        return attempt(store -> {
            Write put = Write.put(store.table().format(), segment, entry);
            put.transferred = transferred;
            return apply(store, List.of(put));
        });
    }

    /**
     * Ignores nothing. Infinispan asks this just before each {@link #write}, which alone would not tell where it is
     * from.
     */
    @Override
    public boolean ignoreCommandWithFlags(long flags) {
        if (EnumUtil.hasEnum(flags, Flag.PUT_FOR_STATE_TRANSFER)) {
            transferring.add(Thread.currentThread());
        }
        return false;
    }

    @Override
    public CompletionStage<@Nullable Boolean> delete(int segment, Object key) {
        return attempt(store -> {
            Write removal = Write.removal(store.table().format(), segment, key);
            return apply(store, List.of(removal)).thenApply(done -> removal.found);
        });
    }

    @Override
    public CompletionStage<Void> batch(
            int publisherCount,
            Publisher<SegmentedPublisher<Object>> removals,
            Publisher<SegmentedPublisher<MarshallableEntry<K, V>>> puts) {
        return attempt(store -> {
            EntryFormat<K, V> format = store.table().format();
            // Neither publisher emits until both have a subscriber. A key is in only one of them.
            return Flowable.merge(
                            flatten(puts, (segment, entry) -> Write.put(format, segment, entry)),
                            flatten(removals, (segment, key) -> Write.removal(format, segment, key)))
                    .toList()
                    .toCompletionStage()
                    .thenCompose(writes -> apply(store, writes));
        });
    }

    @Override
    public CompletionStage<Void> addSegments(IntSet segments) {
        return inTurn(
                store -> store.queue().runEvenIfRefused(() -> store.table().addSegments(segments)));
    }

    @Override
    public CompletionStage<Void> removeSegments(IntSet segments) {
        return inTurn(store -> store.queue().run(store.table().removing(segments)));
    }

    @Override
    public CompletionStage<Void> clear() {
        return inTurn(store -> {
            CompletionStage<Void> done =
                    store.queue().runEvenIfRefused(store.table().clearing());
            cleared = done.exceptionallyCompose(failure -> CompletableFuture.failedFuture(new PersistenceException(
                            ("The Shardleaf store of cache '%s' could not be cleared, so its entries may be stale. Mend the"
                                            + " cause and clear the cache again: %s")
                                    .formatted(store.cache(), failure.getMessage()),
                            failure)))
                    .toCompletableFuture();
            return cleared;
        });
    }

    @Override
    public CompletionStage<Long> size(IntSet segments) {
        return attempt(
                store -> store.blocking().supplyBlocking(() -> store.table().size(segments), "shardleaf-size"));
    }

    @Override
    public CompletionStage<Long> approximateSize(IntSet segments) {
        return size(segments);
    }

    @Override
    public Publisher<K> publishKeys(IntSet segments, @Nullable Predicate<? super K> filter) {
        return publish(table -> table.keys(segments, filter));
    }

    @Override
    public Publisher<MarshallableEntry<K, V>> publishEntries(
            IntSet segments, @Nullable Predicate<? super K> filter, boolean includeValues) {
        return publish(table -> table.entries(segments, filter, includeValues));
    }

    @Override
    public Publisher<MarshallableEntry<K, V>> purgeExpired() {
        return publish(CacheTable::purgeExpired);
    }

    private static <T> Flowable<Write> flatten(
            Publisher<SegmentedPublisher<T>> segments, BiFunction<Integer, T, Write> toWrite) {
        return Flowable.fromPublisher(segments)
                .flatMap(
                        segment ->
                                Flowable.fromPublisher(segment).map(item -> toWrite.apply(segment.getSegment(), item)),
                        Integer.MAX_VALUE);
    }

    private static CompletionStage<Void> apply(Started<?, ?> store, List<Write> writes) {
        if (store.table().pool().hasDirectory()) {
            return store.queue().write(writes).thenCompose(done -> outcome(store, writes));
        }
        store.table().write(writes);
        return outcome(store, writes);
    }

    private static CompletionStage<Void> outcome(Started<?, ?> store, List<Write> writes) {
        for (Write write : writes) {
            if (write.failure != null) {
                return failed(store.cache(), write.failure);
            }
        }
        return CompletableFuture.completedFuture(null);
    }

    private CompletionStage<Void> inTurn(Function<Started<K, V>, CompletionStage<Void>> enqueue) {
        return attemptNow(
                store -> store.blocking().continueOnNonBlockingThread(enqueue.apply(store), "shardleaf-task"));
    }

    private <T> Publisher<T> publish(Function<CacheTable<K, V>, Flowable<T>> rows) {
        Started<K, V> store = started();
        return Completable.fromCompletionStage(cleared)
                .andThen(store.blocking().blockingPublisher(Flowable.defer(() -> rows.apply(store.table()))));
    }

    private CompletionStage<Void> close(boolean destroy) {
        Started<K, V> store = started;
        started = null;
        // Infinispan also stops a store whose start has failed.
        return store == null
                ? CompletableFuture.completedFuture(null)
                : store.queue().runEvenIfRefused(() -> store.table().close(destroy));
    }

    private <T extends @Nullable Object> CompletionStage<T> attempt(Function<Started<K, V>, CompletionStage<T>> call) {
        CompletableFuture<Void> clear = cleared;
        return clear.isDone() && !clear.isCompletedExceptionally()
                ? attemptNow(call)
                : clear.thenCompose(done -> attemptNow(call));
    }

    /** Infinispan expects a failure in the stage, and not thrown. */
    private <T extends @Nullable Object> CompletionStage<T> attemptNow(
            Function<Started<K, V>, CompletionStage<T>> call) {
        Started<K, V> store = started();
        try {
            return call.apply(store);
        } catch (RuntimeException e) {
            return failed(store.cache(), e);
        }
    }

    private static <T extends @Nullable Object> CompletionStage<T> failed(String cache, Throwable cause) {
        return CompletableFuture.failedFuture(new PersistenceException(
                "The Shardleaf store of cache '%s' failed: %s".formatted(cache, cause.getMessage()), cause));
    }

    private Started<K, V> started() {
        Started<K, V> store = started;
        if (store == null) {
            throw new IllegalStateException("The Shardleaf store is not running. Start its cache.");
        }
        return store;
    }
}
