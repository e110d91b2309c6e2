package dev.shardleaf.internal.room;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.changes.ChangeHook;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Room is made between two tries of a write, and beside other writers. */
@Timeout(120)
class CompactionAmidWritesTest {
    private static final int STEPS = Boolean.getBoolean("shardleaf.long") ? 200_000 : 4000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = Store.builder().pageSize(512).maxMemory(1 << 20).open();
    private final Catalog catalog = LocalStore.catalogOf(store);
    private final Mirror mirror = new Mirror();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void rowsAndWhatHooksHearStayRightIfAllocationsFailAndRoomIsMade(IndexKind index) {
        Table<String, String> table = watchedTable(index);
        catalog.pool().beforeAllocation(() -> {
            if (random.nextInt(16) == 0) {
                throw new OutOfPagesException("Planted.");
            }
        });
        var model = new HashMap<String, String>();
        for (int step = 0; step < STEPS; step++) {
            var batch = new HashMap<String, String>();
            random.ints(random.nextInt(1, 24), 0, 10_000).forEach(key -> batch.put("k" + key, randomValue()));
            if (step % 10 == 9) {
                store.compact();
            }
            if (step % 50 == 49) {
                List<String> doomed = model.keySet().stream()
                        .filter(key -> random.nextInt(5) > 0)
                        .toList();
                table.removeAll(doomed);
                doomed.forEach(model::remove);
            } else if (step % 2 == 0) {
                table.putAll(batch);
                model.putAll(batch);
            } else {
                table.invokeAll(batch.keySet(), (key, old) -> batch.get(key));
                model.putAll(batch);
            }
            assertThat(mirror.failure).isNull();
            assertThat(mirror.rows.equals(model))
                    .as("the hook's copy at step %d", step)
                    .isTrue();
        }
        assertThat(new HashMap<>(table.asMap())).isEqualTo(model);
    }

    @ParameterizedTest
    @CsvSource({"TREE, true", "HASH, true", "HASH, false"})
    void aWriteWaitsALittleForTheWriterWhoHoldsThePartitionWithTheGarbage(IndexKind index, boolean takesTurns) {
        Table<String, String> small = takesTurns ? watchedTable(index) : table(index);
        IntStream.range(0, 6000).forEach(key -> small.put("k" + key, "v".repeat(100)));
        small.removeAll(IntStream.range(0, 6000)
                .filter(key -> key % 8 > 0)
                .mapToObj(key -> "k" + key)
                .toList());
        Table<Long, byte[]> large = store.table("large", Codecs.LONG, Codecs.BYTES);
        var inside = new CompletableFuture<Boolean>();
        var compacting = new AtomicBoolean();
        catalog.pool()
                .beforeAllocation(
                        () -> compacting.compareAndSet(false, catalog.pool().freePageCount() == 0));
        var slowWrite = CompletableFuture.runAsync(() -> small.invoke("k0", (key, value) -> {
            inside.complete(true);
            while (!compacting.get()) {
                LockSupport.parkNanos(100_000);
            }
            LockSupport.parkNanos(20_000_000);
            return value;
        }));
        inside.join();

        try {
            large.invoke(1L, (key, old) -> new byte[700_000]);
            assertThat(compacting).isTrue();
        } finally {
            compacting.set(true);
        }
        slowWrite.join();
    }

    @Test
    void aSparseIndexIsPackedToMakeRoom() {
        Table<Long, byte[]> table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(1));
        LongStream.range(0, 20_000).forEach(key -> table.put(key, new byte[0]));
        table.removeAll(
                LongStream.range(0, 20_000).filter(key -> key % 3 > 0).boxed().toList());
        long sparsePages = catalog.find("t").countIndexPages();
        store.table("large", Codecs.LONG, Codecs.BYTES).put(1L, new byte[1]);
        assertThatThrownBy(() -> store.table("large", Codecs.LONG, Codecs.BYTES).put(1L, new byte[1 << 20]))
                .isInstanceOf(StoreFullException.class);
        assertThat(catalog.find("t").countIndexPages()).isLessThan(sparsePages * 6 / 10);
    }

    private Table<String, String> table(IndexKind index) {
        return store.table(
                "t",
                Codecs.STRING,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(1));
    }

    private Table<String, String> watchedTable(IndexKind index) {
        Table<String, String> table = table(index);
        catalog.find("t").partition(0).watch(mirror);
        return table;
    }

    private String randomValue() {
        return String.valueOf((char) random.nextInt('a', 'z'))
                .repeat(random.nextInt(random.nextInt(20) == 0 ? 1200 : 60));
    }

    /** Keeps a copy from what it hears, as a backup does. */
    private static final class Mirror implements ChangeHook {
        final Map<String, String> rows = new HashMap<>();
        Throwable failure;

        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            String key = new String(after.array(), after.keyOffset(0), after.keyLength(0), UTF_8);
            if (after.isRemoval(0)) {
                rows.remove(key);
            } else {
                rows.put(key, new String(after.array(), after.valueOffset(0), after.valueLength(0), UTF_8));
            }
        }

        @Override
        public void cleared() {
            rows.clear();
        }

        @Override
        public void lost(Throwable cause) {
            failure = cause;
        }
    }
}
