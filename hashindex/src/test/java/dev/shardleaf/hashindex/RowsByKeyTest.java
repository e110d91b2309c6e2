package dev.shardleaf.hashindex;

import static dev.shardleaf.hashindex.HashIndex.ABSENT;
import static dev.shardleaf.hashindex.HashIndex.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.freelist.FreeList;
import dev.shardleaf.hashindex.AnyIndex.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A free list and an index together, as a node uses them. A row's value is its key's low byte, any number of times. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ParameterizedClass
@EnumSource(Kind.class)
class RowsByKeyTest {
    private static final int LENGTH = Boolean.getBoolean("shardleaf.long") ? 100 : 1;
    private static final int PAGE_BYTES = 512;

    private final PageMemory memory = PageMemory.open(2 << 20, PAGE_BYTES);
    private final FreeList rows = new FreeList(memory);
    private final Kind kind;
    private final AnyIndex index;

    RowsByKeyTest(Kind kind) {
        this.kind = kind;
        index = kind.open(memory);
    }

    @AfterEach
    void removingEveryKeyFreesEveryPage() {
        rows.verify();
        index.verify();
        for (AnyIndex.Cursor cursor = index.cursor(); cursor.next(); ) {
            rows.removeDataRow(index.remove(cursor.key()));
        }
        assertThat(memory.usedBytes()).isZero();
        memory.close();
    }

    @Test
    void aClosureCreatesUpdatesAndFreesRows() {
        index.invoke(key(1), link -> rows.insertDataRow(row(1, 10), 0));
        index.invoke(key(1), link -> rows.updateDataRow(link, row(1, 12), 0) ? link : ABSENT);
        assertThat(valueBytes(1)).isEqualTo(12);

        RowBatch keys = keys(IntStream.of(1, 2, 1, 1));
        index.invokeAll(keys, (row, link) -> replace(link, row(id(keys.key(row)), 600 + row)), new long[4]);
        assertThat(List.of(valueBytes(1), valueBytes(2))).containsExactly(603, 601);
    }

    @Test
    void aRowThatItsClosureFreesLastsUntilTheKeyLetsGo() {
        load(1, id -> 10);
        long old = index.invoke(key(0), link -> {
            long created = replace(link, row(0, 20));
            assertThat(valueBytes(0)).isEqualTo(10);
            return created;
        });
        assertThat(rows.readDataRow(old, RowBatch.create())).isFalse();

        var planted = new IllegalStateException("planted");
        assertThatThrownBy(() -> index.invoke(key(0), link -> {
                    rows.removeDataRow(link);
                    throw planted;
                }))
                .isSameAs(planted);
        index.invoke(key(0), link -> link);
        assertThat(valueBytes(0)).isEqualTo(20);
    }

    @Test
    void closuresThatRunOutOfPagesLoseNoRow() {
        load(100, id -> 10);
        RowBatch keys = keys(IntStream.range(0, 200));
        int failures = 0;
        for (int allowed = 0; allowed < 40; allowed++) {
            var left = new AtomicInteger(allowed);
            ((PagePool) memory).beforeAllocation(() -> {
                if (left.getAndDecrement() <= 0) {
                    throw new OutOfPagesException("Planted.");
                }
            });
            long[] created = new long[keys.size()];
            long[] previous = new long[keys.size()];
            try {
                index.invokeAll(keys, (row, link) -> created[row] = replace(link, row(row, 10)), previous);
            } catch (OutOfPagesException e) {
                failures++;
            }
            IntStream.range(0, keys.size())
                    .filter(row -> previous[row] == NOT_APPLIED && created[row] != ABSENT)
                    .forEach(row -> rows.removeDataRow(created[row]));
            assertThat((long) rows.findDataRows(index, keys, RowBatch.create())).isEqualTo(index.size());
        }
        assertThat(failures).isPositive();
    }

    @Test
    void aClosureMayNotCompactVerifyOrClose() {
        for (Runnable call : List.<Runnable>of(() -> rows.compact(index), rows::verify, rows::close)) {
            assertThatThrownBy(() -> index.invoke(key(1), link -> {
                        call.run();
                        return link;
                    }))
                    .hasMessageContaining("A closure may read");
        }
    }

    @Test
    void batchesAnswerByPosition() {
        long[] links = load(150, id -> id * 7);
        rows.removeDataRow(index.remove(key(70)));
        RowBatch byLink = row(999, 1);
        RowBatch byKey = row(999, 1);
        assertThat(rows.readDataRows(links, 150, byLink)).isEqualTo(149);
        assertThat(rows.findDataRows(index, keys(IntStream.range(0, 150)), byKey))
                .isEqualTo(149);
        for (RowBatch found : List.of(byLink, byKey)) {
            assertThat(found.size()).isEqualTo(151);
            for (int id = 0; id < 150; id++) {
                assertThat(found.isRemoval(1 + id)).isEqualTo(id == 70);
                assertThat(found.value(1 + id))
                        .isEqualTo(row(id, id == 70 ? 0 : id * 7).value(0));
            }
        }
        assertThat(byKey.key(71)).isEqualTo(key(70));
    }

    @Test
    void badArgumentsAreRefused() {
        RowBatch found = RowBatch.create();
        assertThatThrownBy(() -> rows.readDataRows(new long[1], 2, found)).hasMessageContaining("from 0 to 1");
        assertThatThrownBy(() -> rows.findDataRow(index, new byte[PAGE_BYTES], found))
                .isInstanceOf(IllegalArgumentException.class);
        try (PageMemory other = PageMemory.open(1 << 20)) {
            assertThatThrownBy(() -> rows.compact(kind.open(other))).hasMessageContaining("another PageMemory");
        }
        assertThat(found.size()).isZero();
    }

    @Test
    void compactionFreesPagesWhenMemoryIsFull() {
        load(2000, id -> id % 100 == 0 ? 700 : 40);
        IntStream.range(0, 2000).filter(id -> id % 5 != 0).forEach(id -> rows.removeDataRow(index.remove(key(id))));
        long usedBefore = memory.usedBytes();
        ((PagePool) memory).beforeAllocation(() -> {
            throw new AssertionError("Compaction asked for a page.");
        });
        rows.compact(index);
        assertThat(memory.usedBytes()).isLessThan(usedBefore / 2);
        for (int id = 0; id < 2000; id += 5) {
            assertThat(valueBytes(id)).isEqualTo(id % 100 == 0 ? 700 : 40);
        }
    }

    @Test
    void compactionLeavesRowsThatTheIndexDoesNotHave() {
        load(200, id -> 40);
        RowBatch strays = row(3, 40).put(new byte[8000], new byte[1]).put(new byte[300], new byte[1]);
        long[] links = new long[strays.size()];
        rows.insertDataRows(strays, links);
        IntStream.range(4, 200).filter(id -> id % 4 != 0).forEach(id -> rows.removeDataRow(index.remove(key(id))));
        rows.compact(index);
        RowBatch found = RowBatch.create();
        assertThat(rows.readDataRows(links, links.length, found)).isEqualTo(links.length);
        for (int row = 0; row < links.length; row++) {
            assertThat(found.key(row)).isEqualTo(strays.key(row));
            rows.removeDataRow(links[row]);
        }
    }

    /** The links lead to every page, the index's own among them, to slots far past a page's end, and outside the memory. */
    @Test
    void linksThatPointAnywhereFindNoRow() {
        load(50, id -> 40);
        int lastPageId = (int) (memory.reservedBytes() / PAGE_BYTES);
        long[] links = IntStream.concat(
                        IntStream.range(0, 60), IntStream.of(lastPageId, lastPageId + 1, Integer.MAX_VALUE))
                .boxed()
                .flatMapToLong(pageId -> LongStream.of(Link.of(pageId, 1), Link.of(pageId, 0xFFFF), Link.MAX))
                .toArray();
        RowBatch keys = keys(IntStream.range(1000, 1000 + links.length));
        index.putAll(keys, links, new long[links.length]);
        rows.compact(index);

        RowBatch found = RowBatch.create();
        assertThat(rows.findDataRows(index, keys, found)).isZero();
        assertThat(rows.readDataRows(new long[] {-1, 0, Long.MIN_VALUE, Long.MAX_VALUE}, 4, found))
                .isZero();
        rows.readDataRows(links, links.length, found);
        assertThat(found.size()).isEqualTo(2 * links.length + 4);
        index.removeAll(keys, new long[links.length]);
    }

    /** A reader that has latched an index page would otherwise wait for itself, if a link led there. */
    @Test
    void aLookupDoesNotWaitForAPageThatHoldsNoRows() {
        PageOwner other = new PageOwner((PagePool) memory);
        int latchedId = other.allocateLocked(PageHeader.NODE);
        index.put(key(1), Link.of(latchedId, 0));
        assertThat(rows.findDataRow(index, key(1), RowBatch.create())).isFalse();
        index.remove(key(1));
        Latch.unlock(other.pool().address(latchedId));
        other.releaseAll();
    }

    /** With {@code find} and then {@code readDataRow} in their place, this finds other keys' rows, and none. */
    @Test
    void lookupsFindEachKeysOwnRowBesideWritersCompactionAndChecks() {
        int count = 48;
        load(count, id -> 40);
        var writers = CompletableFuture.allOf(onOwnThread(() -> churn(count, 1)), onOwnThread(() -> churn(count, 2)));
        var compactor = onOwnThread(() -> {
            while (!writers.isDone()) {
                rows.compact(index);
            }
        });
        var checker = onOwnThread(() -> {
            while (!writers.isDone()) {
                rows.verify();
                index.verify();
            }
        });
        RowBatch keys = keys(IntStream.range(0, count));
        RowBatch found = RowBatch.create();
        do {
            found.clear();
            rows.findDataRows(index, keys, found);
            for (int id = 0; id < count; id++) {
                rows.findDataRow(index, key(id), found);
            }
            assertThat(found.size()).isEqualTo(2 * count);
            for (int row = 0; row < found.size(); row++) {
                byte[] value = found.value(row);
                if (id(found.key(row)) != row % count || value.length == 0 || value[value.length - 1] != row % count) {
                    throw new AssertionError("Key " + row % count + " got the row of key " + id(found.key(row)));
                }
            }
        } while (!writers.isDone());
        CompletableFuture.allOf(writers, compactor, checker).join();
    }

    @Test
    void closingEndsClosuresThatWriteRows() {
        for (int round = 0; round < 12 * LENGTH; round++) {
            PageMemory own = PageMemory.open(1 << 20, PAGE_BYTES);
            FreeList ownRows = new FreeList(own);
            AnyIndex ownIndex = kind.open(own);
            var started = new CompletableFuture<Void>();
            var writer = onOwnThread(() -> {
                while (true) {
                    ownIndex.invoke(key(1), link -> {
                        started.complete(null);
                        if (link != ABSENT) {
                            ownRows.removeDataRow(link);
                        }
                        return ownRows.insertDataRow(row(1, 40), 0);
                    });
                    ownRows.compact(ownIndex);
                }
            });
            started.join();
            List.<Runnable>of(ownRows::close, ownIndex::close, own::close)
                    .get(round % 3)
                    .run();
            assertThat(catchThrowable(writer::join).getCause()).hasMessageContaining("is closed");
            own.close();
        }
    }

    /** Replaces rows, in turn from a closure and from outside. */
    private void churn(int count, long seed) {
        var random = new SplittableRandom(seed);
        for (int step = 0; step < 15_000 * LENGTH; step++) {
            int id = random.nextInt(count);
            RowBatch row = row(id, random.nextInt(20) == 0 ? 900 : random.nextInt(1, 120));
            if (step % 2 == 0) {
                index.invoke(key(id), link -> replace(link, row));
            } else {
                rows.removeDataRow(index.put(key(id), rows.insertDataRow(row, 0)));
            }
        }
    }

    private long replace(long link, RowBatch row) {
        if (link != ABSENT) {
            rows.removeDataRow(link);
        }
        return rows.insertDataRow(row, 0);
    }

    private long[] load(int count, IntUnaryOperator valueBytes) {
        RowBatch batch = RowBatch.create();
        for (int id = 0; id < count; id++) {
            batch.put(key(id), row(id, valueBytes.applyAsInt(id)).value(0));
        }
        long[] links = new long[count];
        rows.insertDataRows(batch, links);
        index.putAll(batch, links, new long[count]);
        return links;
    }

    private int valueBytes(int id) {
        RowBatch found = RowBatch.create();
        assertThat(rows.findDataRow(index, key(id), found)).isTrue();
        assertThat(found.value(0)).containsOnly((byte) id);
        return found.value(0).length;
    }

    private static CompletableFuture<Void> onOwnThread(Runnable task) {
        return CompletableFuture.runAsync(task, work -> new Thread(work).start());
    }

    private static RowBatch row(int id, int valueBytes) {
        byte[] value = new byte[valueBytes];
        Arrays.fill(value, (byte) id);
        return RowBatch.create().put(key(id), value);
    }

    private static RowBatch keys(IntStream ids) {
        RowBatch batch = RowBatch.create();
        ids.forEach(id -> batch.addKey(key(id)));
        return batch;
    }

    private static byte[] key(int id) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
    }

    private static int id(byte[] key) {
        return ByteBuffer.wrap(key).getInt();
    }
}
