package dev.shardleaf.freelist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.PagePool;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch that changes while it is written may be refused or give any rows, but the pages stay sound. */
@Timeout(120)
class ChangingBatchTest {
    private static final int WRITES = Boolean.getBoolean("shardleaf.long") ? 2_000_000 : 20_000;
    private static final int ROWS = 12;
    private static final byte[] KEY = new byte[8];

    /** The change comes while the first page is being allocated. A length of -1 is a removal. */
    @ParameterizedTest(name = "a value of {0} bytes becomes one of {1}")
    @CsvSource({"2000, -1", "2000, 1990", "2000, 10"})
    void aLongRowThatChangesIsRefusedAndLeavesNoPages(int length, int newLength) {
        assertRefused(length, newLength, (list, batch) -> list.insertDataRows(batch, new long[1]));
        assertRefused(length, newLength, (list, batch) -> list.insertDataRow(batch, 0));
    }

    @Test
    void aShortRowThatBecomesLongIsRefusedAndLeavesNoPages() {
        assertRefused(10, 2000, (list, batch) -> list.insertDataRows(batch, new long[1]));
        assertRefused(10, 2000, (list, batch) -> list.insertDataRow(batch, 0));
    }

    @Test
    @Tag("race")
    void aBatchThatAnotherThreadRefillsLeavesNoPages() {
        RowBatch batch = RowBatch.create();
        var done = new AtomicBoolean();
        var refiller = CompletableFuture.runAsync(() -> refill(batch, done), task -> new Thread(task).start());
        try (var memory = PageMemory.open(1 << 20, 512);
                var list = new FreeList(memory)) {
            for (int write = 0; write < WRITES; write++) {
                long[] links = insertOrNothing(list, batch);
                list.verify();
                Arrays.stream(links).filter(link -> link != 0).forEach(list::removeDataRow);
                assertThat(memory.usedBytes()).isZero();
            }
        } finally {
            done.set(true);
            refiller.join();
        }
    }

    private static void assertRefused(int length, int newLength, BiConsumer<FreeList, RowBatch> insert) {
        try (var memory = PageMemory.open(1 << 20, 512);
                var list = new FreeList(memory)) {
            RowBatch batch = RowBatch.create().put(KEY, new byte[length]);
            ((PagePool) memory).beforeAllocation(() -> {
                batch.clear();
                if (newLength < 0) {
                    batch.remove(KEY);
                } else {
                    batch.put(KEY, new byte[newLength]);
                }
            });
            assertThatThrownBy(() -> insert.accept(list, batch)).isInstanceOf(ConcurrentModificationException.class);
            list.verify();
            assertThat(memory.usedBytes()).isZero();
        }
    }

    private static long[] insertOrNothing(FreeList list, RowBatch batch) {
        long[] links = new long[ROWS];
        try {
            list.insertDataRows(batch, links);
        } catch (RuntimeException refused) {
            assertThat(links).containsOnly(0);
        }
        return links;
    }

    /** Where a stale offset leads into a value, its bytes read as a short put, a removal or a negative length. */
    private static void refill(RowBatch batch, AtomicBoolean done) {
        var random = new SplittableRandom(1);
        byte[] fills = {0, 2, (byte) 0x81};
        while (!done.get()) {
            batch.clear();
            for (int row = 0; row < ROWS; row++) {
                byte[] value = new byte[random.nextInt(random.nextInt(6) == 0 ? 1500 : 40)];
                Arrays.fill(value, fills[random.nextInt(fills.length)]);
                if (random.nextInt(6) == 0) {
                    batch.remove(KEY);
                } else {
                    batch.put(KEY, value);
                }
            }
            for (int spins = random.nextInt(200); spins > 0; spins--) {
                Thread.onSpinWait();
            }
        }
    }
}
