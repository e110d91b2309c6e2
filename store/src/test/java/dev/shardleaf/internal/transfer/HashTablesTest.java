package dev.shardleaf.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Loader;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.LocalStore;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What is particular to tables with a hash index. The model, map and concurrency tests run on both kinds. */
class HashTablesTest {
    private static final TableOptions HASH = TableOptions.defaults().index(IndexKind.HASH);

    private final Store store = Store.builder().maxMemory(64 << 20).open();
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING, HASH.partitions(1));

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void has256PartitionsUnlessACountWasChosen() {
        assertThat(HASH.partitions()).isEqualTo(256);
        assertThat(HASH).isEqualTo(HASH.partitions(256));
        assertThat(HASH.index(IndexKind.TREE).partitions()).isOne();
        assertThat(TableOptions.defaults().partitions(1).index(IndexKind.HASH).partitions())
                .isOne();
    }

    @Test
    void refusesWhatNeedsAnOrderAndNamesTheCure() {
        table.putAll(rows(0, 10));
        var map = table.asMap();
        List<Runnable> calls = List.of(
                () -> table.scan(1L, 5L),
                () -> table.scan(5L, 1L),
                () -> table.scan(Range.<Long>all().descending()),
                () -> table.stream(Range.<Long>all().from(1L)),
                () -> table.removeRange(Range.between(1L, 5L)),
                map::firstKey,
                map::lastEntry,
                map::pollFirstEntry,
                map::descendingMap,
                () -> map.ceilingKey(1L),
                () -> map.subMap(1L, 2L),
                () -> map.headMap(1L),
                map.keySet()::first);
        for (Runnable call : calls) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContainingAll("'t'", "IndexKind.TREE");
        }
        var sorted = new TreeMap<Long, String>();
        sorted.putAll(map);
        assertThat(sorted).containsExactlyEntriesOf(new TreeMap<>(rows(0, 10)));
        assertThat(table.removeRange(Range.all())).isEqualTo(10);
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void aLargeBatchTakesTheBulkPath() {
        table.putAll(rows(0, 20_000));
        long writes = index().pageWrites();
        table.putAll(rows(20_000, 50_000));
        assertThat(index().pageWrites() - writes).isLessThanOrEqualTo(index().verify((key, link) -> {}));
    }

    @Test
    void aLoadersBatchesTakeTheBulkPath() {
        try (Loader<Long, String> loader = table.loader()) {
            rows(0, 50_000).forEach(loader::put);
        }
        assertThat(table.size()).isEqualTo(50_000);
        assertThat(index().pageWrites()).isLessThan(50_000 / 10);
    }

    @Test
    void keysAreFoundInRowsOfManyPages() {
        Table<String, byte[]> large = store.table("large", Codecs.STRING, Codecs.BYTES, HASH.partitions(1));
        String longKey = "k".repeat(1000);
        for (int valueBytes = 3000;
                valueBytes < 9000;
                valueBytes += 97) { // The key lies in the head, past it, or across.
            large.put(longKey + valueBytes, new byte[valueBytes]);
            large.put(longKey + valueBytes, new byte[valueBytes]);
            assertThat(large.containsKey(longKey + valueBytes)).isTrue();
        }
        assertThat(large.stream()).hasSize(62).allMatch(row -> row.getKey().equals(longKey + row.getValue().length));
    }

    @Test
    void compactingMovesTheIndexOutOfTheChunksThatItGivesBack() {
        Table<Long, byte[]> filler = store.table("filler", Codecs.LONG, Codecs.BYTES);
        filler.put(1L, new byte[16 << 20]);
        table.putAll(rows(0, 20_000));
        table.removeAll(LongStream.range(0, 7000).boxed().toList());
        filler.clear();
        store.compact();
        assertThat(store.stats().reservedBytes()).isLessThanOrEqualTo(4 << 20);
        assertThat(table.asMap()).isEqualTo(rows(7000, 20_000));
    }

    private HashTable index() {
        return (HashTable)
                LocalStore.catalogOf(store).find("t").partition(0).holding().data().index;
    }

    private static Map<Long, String> rows(long from, long to) {
        return LongStream.range(from, to).boxed().collect(Collectors.toMap(key -> key, key -> "value " + key));
    }
}
