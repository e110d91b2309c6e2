package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to read a row, or a part of it, by its link. */
class RowReadingTest {
    private final PagePool pool = TestHeap.newPool(256);
    private final TestHeap rows = new TestHeap(pool, 1);
    private final RowReader reader = rows.heap.reader();

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    /** A long row's header and key may be cut anywhere between its head and its first fragment. */
    @ParameterizedTest
    @ValueSource(longs = {0x0102030485868788L, Long.MIN_VALUE, NEVER})
    void theKeyAndDeadlineAreReadAtEveryLength(long deadline) {
        var key = new RowBuffer();
        for (int rowBytes = 16; rowBytes < 2 * PAGE_BYTES; rowBytes++) {
            long link = rows.insert(rowBytes, rowBytes, deadline);
            key.clear();
            assertThat(reader.deadline(link)).isEqualTo(deadline);
            assertThat(reader.readKey(link, key) && key.isRemoval(0)).isTrue();
            assertThat(key.key(0)).isEqualTo(TestHeap.key(rowBytes));
            assertThat(reader.isFragmented(link)).isEqualTo(rowBytes > PAGE_BYTES - 54);
            assertThat(rows.heap.chainPages(rowBytes)).isEqualTo(rows.owner.pagesInUse() - 1);
            rows.remove(rowBytes);
        }
    }

    /** Where the last fragment is not full, a write that filled it would run off the batch's array. */
    @Test
    void aRowAtTheVeryEndOfItsBatchIsStoredAtEveryLength() {
        var batch = new RowBuffer();
        var read = new RowBuffer();
        batch.reserve(3 * PAGE_BYTES);
        for (int rowBytes = 16; rowBytes < 2 * PAGE_BYTES; rowBytes++) {
            batch.clear();
            batch.add(TestHeap.row(0, batch.array().length - rowBytes, NEVER), 0);
            batch.add(TestHeap.row(1, rowBytes, NEVER), 0);
            assertThat(batch.array()).hasSize(batch.bytes());

            long link = rows.heap.insertDataRow(batch, 1);

            read.clear();
            reader.read(link, read);
            assertThat(read.value(0)).isEqualTo(batch.value(1));
            rows.heap.remove(link);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 2 * PAGE_BYTES})
    void aKeyMatchesOnlyIfEveryByteAndTheLengthDo(int valueLength) {
        var random = new SplittableRandom(valueLength);
        for (int length = 0; length < 26; length++) {
            byte[] padded = new byte[length + 4];
            random.nextBytes(padded);
            long link = rows.insert(
                    0, new RowBuffer().put(Arrays.copyOfRange(padded, 3, 3 + length), new byte[valueLength]));
            assertThat(reader.hasKey(link, padded, 3, length)).isTrue();
            assertThat(reader.hasKey(link, padded, 3, length + 1)).isFalse();
            for (int at = 3; at < 3 + length; at++) {
                padded[at] ^= (byte) 0x80;
                assertThat(reader.hasKey(link, padded, 3, length)).isFalse();
                padded[at] ^= (byte) 0x80;
            }
            rows.remove(0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30, 2 * PAGE_BYTES})
    void aWideRowHasItsDeadlineToo(int valueLength) {
        RowBuffer row = new RowBuffer().put(new byte[300], new byte[valueLength]);
        row.setLastDeadline(77);
        assertThat(reader.deadline(rows.insert(0, row))).isEqualTo(77);
    }

    @Test
    void aLinkWithNoRowHasNoKeyAndNoDeadline() {
        long removed = rows.insert(0, TENTH, 5);
        rows.insert(1, TENTH, 5);
        rows.remove(0);
        for (long link : new long[] {removed, 0, 200L << 16}) {
            assertThat(reader.hasKey(link, TestHeap.key(0), 0, Integer.BYTES)).isFalse();
            assertThat(reader.readKey(link, new RowBuffer())).isFalse();
            assertThat(reader.deadline(link)).isEqualTo(NEVER);
        }
    }

    @Test
    void aChainIsNotFollowedOnceThePageOfItsHeadHasChanged() {
        rows.insert(0, 2 * PAGE_BYTES, 5);
        long page = rows.pageOf(0);
        int headOffset = DataPage.offset(DataPage.slotValue(page, 0));
        long version = Latch.awaitVersion(page);

        rows.remove(0);

        Fragments fragments = rows.heap.fragments;
        assertThat(fragments.copy(page, version, headOffset, new RowBuffer(), PAGE_BYTES))
                .isNegative();
        assertThat(fragments.deadline(page, version, headOffset)).isEqualTo(RowReader.TORN_DEADLINE);
    }

    @Test
    void aTornRecordThatWouldPassTheEndOfItsPageHasNoKeyAndNoDeadline() {
        rows.insert(0, TENTH, 5);
        long page = rows.pageOf(0);
        int record = DataPage.slotValue(page, 0); // The calls below take the page to end within the record.

        assertThat(DataPage.hasKey(page, record, record + 16, TestHeap.key(0), 0, 4))
                .isTrue();
        assertThat(DataPage.hasKey(page, record, record + 15, TestHeap.key(0), 0, 4))
                .isFalse();
        assertThat(DataPage.hasKey(page, record, record + 3, TestHeap.key(0), 0, 4))
                .isFalse();
        assertThat(DataPage.deadline(page, record, record + 12)).isEqualTo(5);
        assertThat(DataPage.deadline(page, record, record + 11)).isEqualTo(NEVER);
    }

    @Test
    void onlyAWholeRowOfTheSameLengthIsSureToFitInPlace() {
        long whole = rows.insert(0, TENTH);
        long fragmented = rows.insert(1, 476 + TENTH - 6); // Its head has the length of the other row.
        assertThat(rows.heap.fitsInPlace(whole, TENTH)).isTrue();
        assertThat(rows.heap.fitsInPlace(whole, TENTH + 1)).isFalse();
        assertThat(rows.heap.fitsInPlace(fragmented, TENTH)).isFalse();
    }

    @Test
    void gatheredRowsComeInTheOrderOfTheirLinksUntilTheyReachTheBudget() {
        int count = 256;
        IntStream.range(0, count).forEach(id -> rows.insert(id, id % 10 == 5 ? 550 : 50));
        long[] links = IntStream.range(0, count).mapToLong(rows.links::get).toArray();
        var out = new RowBuffer();
        var gatherer = new RowGatherer();

        for (int from = 0; from < count; from += 10) {
            int to = Math.min(count, from + 10);
            out.clear();

            assertThat(gatherer.gather(rows.heap.reader(), links, from, count, out, 1000, null))
                    .isEqualTo(to);

            assertThat(TestHeap.idsOf(out))
                    .isEqualTo(IntStream.range(from, to).boxed().toList());
            assertThat(IntStream.range(0, out.size())).allMatch(row -> rows.isStored(out, row));
        }
    }
}
