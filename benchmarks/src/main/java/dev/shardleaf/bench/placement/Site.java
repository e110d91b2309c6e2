package dev.shardleaf.bench.placement;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A store with one table, and a view of where its rows are. Closing it verifies it. */
final class Site implements AutoCloseable {
    static final int VALUE_BYTES = 100;
    static final int WRITERS = 16;

    final Store store;
    final Table<Long, byte[]> table;
    final RawTable raw;

    Site(long capBytes, TableOptions options) {
        store = Store.builder().maxMemory(capBytes).open();
        table = store.table("t", Codecs.LONG, Codecs.BYTES, options);
        raw = Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
    }

    static byte[] value(long key, int length) {
        return Values.fill(new byte[length], key, Values.LOADED);
    }

    /** Runs the work on each of the writers' threads, given its number. */
    static void onAllWriters(IntConsumer work) {
        IntStream.range(0, WRITERS)
                .mapToObj(writer ->
                        CompletableFuture.runAsync(() -> work.accept(writer), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Returns the page of a key's row, or 0 if it has none. */
    int pageOf(long key) {
        try (ReadScope scope = ReadScope.borrow()) {
            scope.encoder().addRemoval(raw.pageBytes(), Codecs.LONG, key);
            return Link.pageId(scope.locate(raw, false));
        }
    }

    long usedBytes() {
        return store.stats().usedBytes();
    }

    @Override
    public void close() {
        store.verify();
        store.close();
    }
}
