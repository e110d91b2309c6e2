package dev.shardleaf.freelist;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FreeListTest {
    private static final byte[] KEY = {1, 2, 3, 4, 5, 6, 7, 8};

    @ParameterizedTest(name = "seed {0}, {1}-byte pages")
    @CsvSource({"1,512,1", "2,1024,0.7", "3,4096,1", "4,32768,0.1"})
    void agreesWithAMap(long seed, int pageSize, double fillFactor) {
        var random = new SplittableRandom(seed);
        var model = new HashMap<Long, byte[]>();
        var live = new ArrayList<Long>();
        try (var memory = PageMemory.open(64 << 20, pageSize);
                var list = new FreeList(memory, fillFactor)) {
            for (int step = 0; step < 3000; step++) {
                if (live.size() < 30 || (live.size() < 150 && random.nextInt(6) == 0)) {
                    var batch = RowBatch.create();
                    for (int i = random.nextInt(8); i >= 0; i--) {
                        batch.put(KEY, bytes(random, random.nextInt(random.nextInt(5) == 0 ? 3 * pageSize : 90)));
                    }
                    long[] links = new long[batch.size()];
                    if (links.length == 1) {
                        links[0] = list.insertDataRow(batch, 0);
                    } else {
                        list.insertDataRows(batch, links);
                    }
                    for (int row = 0; row < links.length; row++) {
                        assertThat(model.put(links[row], batch.value(row))).isNull();
                        live.add(links[row]);
                    }
                } else if (random.nextInt(4) == 0) {
                    long link = live.get(random.nextInt(live.size()));
                    int oldLength = model.get(link).length;
                    byte[] value = bytes(random, random.nextBoolean() ? oldLength : random.nextInt(2 * oldLength + 9));
                    boolean updated = list.updateDataRow(link, RowBatch.create().put(KEY, value), 0);
                    if (value.length <= oldLength) {
                        assertThat(updated).isEqualTo(oldLength + 12 <= pageSize - 54);
                    }
                    model.compute(link, (key, old) -> updated ? value : old);
                } else {
                    long link = live.remove(random.nextInt(live.size()));
                    assertThat(read(list, link)).isEqualTo(model.remove(link));
                    list.removeDataRow(link);
                }
                list.verify();
            }
            model.forEach((link, value) -> assertThat(read(list, link)).isEqualTo(value));
            live.forEach(list::removeDataRow);
            assertThat(memory.usedBytes()).isZero();
        }
    }

    @Test
    void holdsEveryLengthRoundThePageBoundariesAndTheLargestValue() {
        var random = new SplittableRandom(1);
        try (var memory = PageMemory.open(32 << 20, 512);
                var list = new FreeList(memory)) {
            for (int length : IntStream.concat(IntStream.range(0, 1600), IntStream.of(16 << 20))
                    .toArray()) {
                byte[] value = bytes(random, length);
                long link = list.insertDataRow(RowBatch.create().put(KEY, value), 0);
                assertThat(Arrays.equals(read(list, link), value))
                        .as("length %d", length)
                        .isTrue();
                list.verify();
                list.removeDataRow(link);
            }
            assertThat(memory.usedBytes()).isZero();
        }
    }

    @Test
    void aBatchThatDoesNotFitLeavesNothing() {
        var batch = RowBatch.create();
        IntStream.range(0, 60).forEach(i -> batch.put(KEY, new byte[i % 10 == 0 ? 9000 : 700]));
        int failures = 0;
        for (int pages = 4; pages < 30; pages++) {
            try (var memory = PageMemory.open(pages * 4096L);
                    var list = new FreeList(memory)) {
                if (catchThrowable(() -> list.insertDataRows(batch, new long[60])) instanceof OutOfPagesException) {
                    failures++;
                    assertThat(memory.usedBytes()).isZero();
                }
                list.verify();
            }
        }
        assertThat(failures).isBetween(18, 22);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 100, 1000})
    void aFullListTakesARowForEachThatIsRemoved(int valueLength) {
        var row = RowBatch.create().put(KEY, new byte[valueLength]);
        var links = new ArrayList<Long>();
        try (var memory = PageMemory.open(64 * 4096);
                var list = new FreeList(memory)) {
            assertThatThrownBy(() ->
                            Stream.generate(() -> list.insertDataRow(row, 0)).forEach(links::add))
                    .isInstanceOf(OutOfPagesException.class);
            for (int i = 0; i < links.size(); i += 7) {
                list.removeDataRow(links.get(i));
                assertThat(list.insertDataRow(row, 0)).isEqualTo(links.get(i));
            }
            list.verify();
        }
    }

    @Test
    void aLongRowWhoseHeadFindsNoPageLeavesNothing() {
        try (var memory = PageMemory.open(4 * 512, 512);
                var list = new FreeList(memory)) {
            assertThatThrownBy(() -> list.insertDataRow(RowBatch.create().put(KEY, new byte[4 * 476]), 0))
                    .isInstanceOf(OutOfPagesException.class);
            assertThat(memory.usedBytes()).isZero();
            list.verify();
        }
    }

    /** A key of more than 255 bytes makes the header wide, and an empty row is nothing but a header. */
    @Test
    void anUpdateMayChangeTheFormOfTheHeader() {
        try (var memory = PageMemory.open(1 << 20);
                var list = new FreeList(memory)) {
            long link = list.insertDataRow(RowBatch.create().put(KEY, KEY), 0);
            var random = new SplittableRandom(1);
            for (int[] lengths : new int[][] {{300, 10}, {256, 54}, {255, 59}, {0, 0}, {1000, 0}, {0, 0}}) {
                var rows = RowBatch.create().put(KEY, KEY).put(bytes(random, lengths[0]), bytes(random, lengths[1]));
                assertThat(list.updateDataRow(link, rows, 1) && list.readDataRow(link, rows))
                        .isTrue();
                assertThat(rows.key(2)).isEqualTo(rows.key(1));
                assertThat(rows.value(2)).isEqualTo(rows.value(1));
                list.verify();
            }
        }
    }

    @Test
    void aRemovalIsSkippedInABatchAndRefusedByItself() {
        var rows = RowBatch.create().remove(KEY).put(KEY, KEY).remove(KEY).put(KEY, KEY);
        try (var memory = PageMemory.open(1 << 20);
                var list = new FreeList(memory)) {
            long[] links = {7, 7, 7, 7};
            list.insertDataRows(rows, links);
            assertThat(links[0] | links[2]).isZero();
            assertThatThrownBy(() -> list.insertDataRow(rows, 0)).hasMessageContaining("Row 0 is a removal");
            assertThatThrownBy(() -> list.updateDataRow(links[1], rows, 2)).hasMessageContaining("Row 2 is a removal");
            assertThatThrownBy(() -> list.updateDataRow(links[1], rows, 4)).hasMessageContaining("none at 4");
            assertThatThrownBy(() -> list.insertDataRows(rows, new long[3])).hasMessageContaining("longer array");
            assertThat(read(list, links[1])).isEqualTo(read(list, links[3])).isEqualTo(KEY);
            list.verify();
        }
    }

    @Test
    void aPageGetsBackTheSlotsOfItsLastRows() {
        try (var memory = PageMemory.open(1 << 20, 512);
                var list = new FreeList(memory)) {
            var rows = RowBatch.create();
            IntStream.range(0, 76).forEach(row -> rows.put(new byte[0], new byte[0]));
            long[] links = new long[rows.size()];
            list.insertDataRows(rows, links);
            assertThat(memory.usedBytes()).isEqualTo(512);
            long first = LongStream.of(links).min().orElseThrow();
            LongStream.of(links).filter(link -> link != first).forEach(list::removeDataRow);

            assertThat(list.updateDataRow(first, RowBatch.create().put(KEY, new byte[512 - 54 - 12]), 0))
                    .isTrue();
            list.verify();
        }
    }

    @Test
    void verifyAlsoChecksTheChainOfTheListsPages() {
        try (var memory = (PagePool) PageMemory.open(1 << 20);
                var list = new FreeList(memory)) {
            long link = list.insertDataRow(RowBatch.create().put(KEY, KEY), 0);
            MEMORY.putInt(memory.address(Link.pageId(link)), 16, 9); // The previous page, in every page's header.
            assertThatThrownBy(list::verify).hasMessageContaining("back link");
        }
    }

    @Test
    void wrongLinksAreRefusedAndHarmNothing() {
        var row = RowBatch.create().put(KEY, new byte[10_000]);
        try (var memory = PageMemory.open(1 << 20);
                var list = new FreeList(memory);
                var other = new FreeList(memory)) {
            long removed = list.insertDataRow(row, 0);
            long kept = list.insertDataRow(row, 0);
            long foreign = other.insertDataRow(row, 0);
            list.removeDataRow(removed);
            var wrong = LongStream.of(0, -1, Long.MAX_VALUE, Long.MIN_VALUE, removed, foreign, kept + 9, kept | 0xFFFF);
            LongStream.concat(wrong, LongStream.range(0, 300).map(page -> page << 16))
                    .forEach(link -> {
                        assertThat(list.readDataRow(link, RowBatch.create())).isFalse();
                        assertThatThrownBy(() -> list.removeDataRow(link)).isInstanceOf(IllegalArgumentException.class);
                    });
            assertThat(read(list, kept)).hasSize(10_000);
            list.verify();
            other.verify();
        }
    }

    /** The hook stands for another thread, which frees a link twice while the batch has a row under it. */
    @Test
    void aWrongLinkDoesNotStopTheRollbackOfABatch() {
        var batch = RowBatch.create().put(KEY, KEY); // No later row fits its hole.
        IntStream.range(1, 60).forEach(row -> batch.put(KEY, new byte[700]));
        try (var memory = (PagePool) PageMemory.open(4 * 4096);
                var list = new FreeList(memory)) {
            long stale = list.insertDataRow(batch, 0);
            list.removeDataRow(stale);
            var allocations = new AtomicInteger();
            memory.beforeAllocation(() -> {
                if (allocations.incrementAndGet() == 3) {
                    list.removeDataRow(stale);
                }
            });

            Throwable failure = catchThrowable(() -> list.insertDataRows(batch, new long[60]));
            assertThat(memory.usedBytes()).isZero();
            assertThat(failure).isInstanceOf(OutOfPagesException.class);
            list.verify();
        }
    }

    @Test
    void closingFreesThePagesAndRefusesLaterCalls() {
        var memory = PageMemory.open(1 << 20);
        var list = new FreeList(memory);
        var other = new FreeList(memory);
        long link = list.insertDataRow(RowBatch.create().put(KEY, KEY), 0);
        list.close();
        assertThat(memory.usedBytes()).isZero();
        assertThatThrownBy(() -> list.removeDataRow(link)).hasMessageContaining("free list is closed");
        memory.close();
        assertThatThrownBy(() -> other.removeDataRow(link)).hasMessageContaining("page memory is closed");
        other.close();
    }

    private static byte[] read(FreeList list, long link) {
        var target = RowBatch.create();
        assertThat(list.readDataRow(link, target)).isTrue();
        assertThat(target.key(0)).isEqualTo(KEY);
        return target.value(0);
    }

    private static byte[] bytes(SplittableRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
