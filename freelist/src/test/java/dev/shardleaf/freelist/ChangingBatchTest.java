package dev.shardleaf.freelist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch that changes while it is written may be refused or give any rows, but the pages stay sound. */
@Timeout(120)
class ChangingBatchTest {
    private static final int WRITES = Boolean.getBoolean("shardleaf.long") ? 2_000_000 : 20_000;
    private static final int ROWS = 12;
    private static final byte[] KEY = new byte[8];
    private static final byte[] FILLS = {0, 2, 4, (byte) 0x81};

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
        var random = new SplittableRandom(1);
        writeWhileChanging(() -> refill(batch, random), list -> {
            long[] links = insertOrNothing(list, batch);
            list.verify();
            Arrays.stream(links).filter(link -> link != 0).forEach(list::removeDataRow);
        });
    }

    @ParameterizedTest(name = "with a value of {0} bytes")
    @ValueSource(ints = {10, 2000})
    @Tag("race")
    void aPageKnowsTheDeadlineThatAnInsertStored(int length) {
        RowBuffer batch = expiringRow(length);
        writeWhileChanging(() -> hastenDeadline(batch), list -> {
            long link = list.insertDataRow(batch, 0);
            list.verify();
            list.removeDataRow(link);
        });
    }

    @Test
    @Tag("race")
    void aPageKnowsTheDeadlineThatAnUpdateStored() {
        RowBuffer batch = expiringRow(10);
        RowBatch old = RowBatch.create().put(KEY, new byte[10]);
        writeWhileChanging(() -> hastenDeadline(batch), list -> {
            long link = list.insertDataRow(old, 0);
            assertThat(list.updateDataRow(link, batch, 0)).isTrue();
            list.verify();
            list.removeDataRow(link);
        });
    }

    /** Repeats a write that removes its rows again, while another thread repeats a change. */
    private static void writeWhileChanging(Runnable change, Consumer<FreeList> write) {
        var done = new AtomicBoolean();
        Runnable changes = () -> {
            while (!done.get()) {
                change.run();
            }
        };
        var changer = CompletableFuture.runAsync(changes, task -> new Thread(task).start());
        try (var memory = PageMemory.open(1 << 20, 512);
                var list = new FreeList(memory)) {
            for (int i = 0; i < WRITES; i++) {
                write.accept(list);
                assertThat(memory.usedBytes()).isZero();
            }
        } finally {
            done.set(true);
            changer.join();
        }
    }

    private static RowBuffer expiringRow(int length) {
        RowBuffer batch = new RowBuffer().put(KEY, new byte[length]);
        batch.setLastDeadline(RowFormat.NEVER - 1);
        return batch;
    }

    private static void hastenDeadline(RowBuffer batch) {
        Bytes.putLongLittleEndian(batch.array(), RowFormat.SHORT_HEADER_BYTES, batch.deadline(0) - 1);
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

    /** Where a stale offset leads into a value, its bytes read as a short put, a removal, a deadline or a negative length. */
    private static void refill(RowBatch batch, SplittableRandom random) {
        batch.clear();
        for (int row = 0; row < ROWS; row++) {
            byte[] value = new byte[random.nextInt(random.nextInt(6) == 0 ? 1500 : 40)];
            Arrays.fill(value, FILLS[random.nextInt(FILLS.length)]);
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
