package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lines of an order share a page, however they are written and whatever holes the table has. */
@Timeout(120)
class RelatedRowsTest {
    private static final int ORDERS_PER_WRITER = 150;
    private static final int WRITERS = 8;
    private static final byte[] LINE = new byte[100];

    private final Store store = Store.builder().maxMemory(64 << 20).open();
    private final Queue<List<Long>> orders = new ConcurrentLinkedQueue<>();
    private Table<Long, byte[]> table;

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void inBatches(IndexKind index) throws Exception {
        openWithHoles(index);
        writeOrders(lines -> table.putAll(lines.stream().collect(Collectors.toMap(key -> key, key -> LINE))));
        assertTogether();
    }

    @Test
    void throughClosures() throws Exception {
        openWithHoles(IndexKind.TREE);
        writeOrders(lines -> table.invokeAll(lines, (key, old) -> LINE));
        assertTogether();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void throughOneLoaderWhoseBuffersFillInTheMiddleOfOrders(boolean isolated) throws Exception {
        openWithHoles(IndexKind.TREE);
        var options =
                LoaderOptions.defaults().bufferBytes(256 << 10).parallelism(1).isolated(isolated);
        try (Loader<Long, byte[]> loader = table.loader(options)) {
            loader.endGroup();
            writeOrders(lines -> {
                lines.forEach(key -> loader.put(key, LINE));
                loader.endGroup();
            });
        }
        assertTogether();
    }

    @Test
    void aGroupWhoseKeysAreFarApartStaysInOneOfTheLoadersQueues() throws Exception {
        openWithHoles(IndexKind.TREE);
        try (Loader<Long, byte[]> loader = table.loader(LoaderOptions.defaults().parallelism(4))) {
            loader.endGroup();
            writeOrders(lines -> {
                lines.forEach(key -> loader.put(key, LINE));
                loader.endGroup();
            });
        }
        assertTogether();
    }

    @Test
    void aKeyKeepsItsOrderWhenRowsStartToComeInGroups() {
        table = store.table("t", Codecs.LONG, Codecs.BYTES);
        List<Long> keys = new SplittableRandom(1).longs(100).boxed().toList();
        try (Loader<Long, byte[]> loader = table.loader(LoaderOptions.defaults().parallelism(4))) {
            keys.forEach(key -> loader.put(key, LINE));
            loader.endGroup();
            keys.forEach(loader::remove);
        }
        assertThat(table.size()).isZero();
    }

    @Test
    void aGroupThatWaitsForItsEndIsNotOvertakenOnOneOfItsKeys() throws Exception {
        table = store.table("t", Codecs.LONG, Codecs.BYTES);
        try (Loader<Long, byte[]> loader = table.loader(LoaderOptions.defaults().parallelism(1))) {
            loader.endGroup();
            loader.remove(1L);
            new Race()
                    .workers(1, writer -> {
                        loader.put(1L, LINE);
                        loader.endGroup();
                    })
                    .finish();
            while (!table.containsKey(1L)) {
                Thread.sleep(20);
            }
        }
        assertThat(table.containsKey(1L)).isTrue();
    }

    @Test
    void aGroupThatNeverEndsIsWrittenByAFlushOrAfterAWhile() throws InterruptedException {
        table = store.table("t", Codecs.LONG, Codecs.BYTES);
        try (Loader<Long, byte[]> loader = table.loader()) {
            loader.endGroup();
            loader.put(1L, LINE);
            loader.flush();
            assertThat(table.size()).isEqualTo(1);

            loader.put(1L, new byte[1]);
            loader.put(2L, LINE);
            loader.remove(1L);
            while (!table.containsKey(2L) || table.containsKey(1L)) {
                Thread.sleep(20);
            }
        }
    }

    @Test
    void rowsGrowInTheirPageUnderAFillFactor() {
        table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().fillFactor(0.8));
        List<Long> keys = LongStream.range(0, 5000).boxed().toList();
        keys.forEach(key -> table.put(key, LINE));
        List<Integer> before = keys.stream().map(this::pageOf).toList();

        table.invokeAll(keys, (key, line) -> new byte[110]);

        assertThat(keys.stream().map(this::pageOf)).containsExactlyElementsOf(before);
        assertThat(store.table("t", Codecs.LONG, Codecs.BYTES).options().fillFactor())
                .isEqualTo(0.8);
    }

    private void openWithHoles(IndexKind index) {
        table = store.table(
                "t",
                Codecs.LONG,
                Codecs.BYTES,
                TableOptions.defaults().index(index).partitions(1));
        LongStream.range(0, 20_000).forEach(key -> table.put(key, LINE));
        table.removeAll(new SplittableRandom(1).longs(1000, 0, 20_000).boxed().toList());
    }

    /** The keys of an order are random, so that only its batch or its group relates them. */
    private void writeOrders(Consumer<List<Long>> write) throws Exception {
        new Race()
                .workers(WRITERS, writer -> {
                    var random = new SplittableRandom(100 + writer);
                    for (int order = 0; order < ORDERS_PER_WRITER; order++) {
                        List<Long> lines =
                                random.longs(random.nextInt(5, 16)).boxed().toList();
                        write.accept(lines);
                        orders.add(lines);
                    }
                })
                .finish();
    }

    private void assertTogether() {
        LongSummaryStatistics pages = orders.stream()
                .mapToLong(lines -> lines.stream().map(this::pageOf).distinct().count())
                .summaryStatistics();
        assertThat(pages.getCount()).isEqualTo(WRITERS * ORDERS_PER_WRITER);
        assertThat(pages.getAverage()).isLessThanOrEqualTo(1.02);
        assertThat(pages.getMax()).isLessThanOrEqualTo(2);
    }

    private int pageOf(long key) {
        RawTable raw = LocalStore.catalogOf(store).find("t");
        try (ReadScope scope = ReadScope.borrow()) {
            scope.encoder().addRemoval(raw.pageBytes(), Codecs.LONG, key);
            long link = scope.locate(raw, false);
            assertThat(link).isNotEqualTo(Link.NONE);
            return Link.pageId(link);
        }
    }
}
