package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.bench.infinispan.Workload;
import io.reactivex.rxjava3.core.Flowable;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.infinispan.commons.marshall.WrappedByteArray;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.MarshallableEntryFactory;
import org.infinispan.persistence.spi.NonBlockingStore;
import org.reactivestreams.Publisher;

/** An Infinispan store that keeps nothing and computes each value from its key. No real store can be faster. */
@SuppressWarnings("NullAway.Init") // start() comes first.
public final class EmptyStore implements NonBlockingStore<Object, Object> {
    private static final CompletionStage<Void> DONE = CompletableFuture.completedFuture(null);

    private MarshallableEntryFactory<Object, Object> entries;

    @Override
    public CompletionStage<Void> start(InitializationContext context) {
        entries = context.getMarshallableEntryFactory();
        return DONE;
    }

    @Override
    public Set<Characteristic> characteristics() {
        return EnumSet.of(Characteristic.SEGMENTABLE);
    }

    @Override
    public CompletionStage<MarshallableEntry<Object, Object>> load(int segment, Object key) {
        byte[] value = Workload.value((Long) key, Values.LOADED);
        return CompletableFuture.completedFuture(entries.create(key, new WrappedByteArray(value)));
    }

    @Override
    public CompletionStage<Void> write(int segment, MarshallableEntry<?, ?> entry) {
        return DONE;
    }

    @Override
    public CompletionStage<Void> batch(
            int publisherCount,
            Publisher<SegmentedPublisher<Object>> removals,
            Publisher<SegmentedPublisher<MarshallableEntry<Object, Object>>> puts) {
        return Flowable.<SegmentedPublisher<?>>merge(removals, puts)
                .flatMap(segment -> segment, Integer.MAX_VALUE)
                .ignoreElements()
                .toCompletionStage(null);
    }

    @Override
    public CompletionStage<Boolean> delete(int segment, Object key) {
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public CompletionStage<Void> clear() {
        return DONE;
    }

    @Override
    public CompletionStage<Void> stop() {
        return DONE;
    }
}
