package dev.shardleaf.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails each row of a supply batch in turn, in each way, and each page allocation in turn. */
class IntakeRollbackTest {
    private static final int ROWS = 90;

    private final Store store = Store.builder().pageSize(512).maxMemory(1 << 20).open();
    private final Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
    private final Catalog catalog = LocalStore.catalogOf(store);
    private final RowBuffer supply = new RowBuffer();

    IntakeRollbackTest() {
        for (int row = 0; row < ROWS; row++) {
            supply.put(key(row).getBytes(StandardCharsets.UTF_8), value(row).getBytes(StandardCharsets.UTF_8));
        }
    }

    @AfterEach
    void nothingHasLeaked() {
        table.partition(0).drop();
        assertThat(store.stats().usedBytes()).isZero();
        store.verify();
        store.close();
    }

    @Test
    void everyRowExistsBeforeTheFirstEntryIsInitialised() {
        long[] usedAtFirstEntry = {0};
        begin().preload(supply, 0, ROWS, row -> {
            usedAtFirstEntry[0] = row == 0 ? store.stats().usedBytes() : usedAtFirstEntry[0];
            return true;
        });
        assertThat(usedAtFirstEntry[0]).isGreaterThan(supply.bytes());
    }

    @Test
    void aRefusedRowIsRolledBack() {
        IntStream.range(0, ROWS).forEach(failing -> {
            Intake intake = begin();
            intake.preload(supply, 0, ROWS, row -> row != failing);
            assertOutcome(intake, 1, rows(row -> row != failing));
        });
    }

    @Test
    void anInitializerThatThrowsRollsBackItsRowAndTheRest() {
        var planted = new StackOverflowError("planted");
        IntStream.range(0, ROWS).forEach(failing -> {
            Intake intake = begin();
            Throwable thrown = catchThrowable(() -> intake.preload(supply, 0, ROWS, row -> {
                if (row == failing) {
                    throw planted;
                }
                return true;
            }));
            assertThat(thrown).isSameAs(planted);
            assertOutcome(intake, ROWS - failing, rows(row -> row < failing));
        });
    }

    @Test
    void aKeyThatWasWrittenLocallyKeepsItsValue() {
        IntStream.range(0, ROWS).forEach(failing -> {
            Intake intake = begin();
            table.put(key(failing), "local");
            intake.preload(supply, 0, ROWS, null);
            Map<String, String> expected = rows(row -> true);
            expected.put(key(failing), "local");
            assertOutcome(intake, 1, expected);
        });
    }

    @Test
    void aKeyThatWasRemovedLocallyStaysAway() {
        IntStream.range(0, ROWS).forEach(failing -> {
            Intake intake = begin();
            table.remove(key(failing));
            intake.preload(supply, 0, ROWS, null);
            assertOutcome(intake, 1, rows(row -> row != failing));
        });
    }

    @Test
    void runningOutOfPagesRollsBackEveryRowThatHasNoEntry() {
        int failuresInTheIndex = 0;
        int allowed = 0;
        for (boolean failed = true; failed; allowed++) {
            Intake intake = begin();
            intake.preload(supply, 0, 10, null);
            var left = new AtomicInteger(allowed);
            catalog.pool().beforeAllocation(() -> {
                if (left.getAndDecrement() <= 0) {
                    throw new OutOfPagesException("Planted.");
                }
            });
            failed = catchThrowable(() -> intake.preload(supply, 10, ROWS, null)) instanceof StoreFullException;
            catalog.pool().beforeAllocation(() -> {});
            long kept = table.partition(0).size();
            assertThat(kept == ROWS).isNotEqualTo(failed);
            failuresInTheIndex += kept + intake.rowsRolledBack() == ROWS && failed ? 1 : 0;
            assertOutcome(intake, intake.rowsRolledBack(), rows(row -> row < kept));
        }
        assertThat(allowed).isGreaterThan(supply.bytes() / 512 - 10);
        assertThat(failuresInTheIndex).isGreaterThanOrEqualTo(5);
    }

    /** An allocation throws the disk's refusal if it had to evict, and could not log that. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAbandonedCopyGivesTheOldRowsBackThoughTheHostsWritesFindNoRoom(boolean diskIsFull) {
        table.put("old", "row");
        Intake intake = Intake.open(catalog.find("t").partition(0), Mode.REPLACE, new Intake.Scratch());
        intake.begin(0);
        intake.preload(supply, 0, ROWS, null);
        table.put("local", "x".repeat(5_000));
        catalog.pool().beforeAllocation(() -> {
            throw diskIsFull ? new DiskFullException("Planted.", null) : new OutOfPagesException("Planted.");
        });

        intake.close();

        catalog.pool().beforeAllocation(() -> {});
        assertThat(table.partition(0).state()).isEqualTo(PartitionState.OWNING);
        assertThat(table.stream()).containsExactly(Map.entry("old", "row"));
        store.verify();
    }

    @Test
    void anEvictedPartitionIsEmptyAgainIfItsIntakeIsUndone() {
        table.partition(0).drop();
        Intake intake = Intake.open(catalog.find("t").partition(0), Mode.FILL, new Intake.Scratch());
        table.put("written", "meanwhile");
        intake.undo();

        assertThat(table.partition(0).state()).isEqualTo(PartitionState.EVICTED);
        table.partition(0).own();
        assertThat(table.get("written")).isNull();
    }

    private Intake begin() {
        table.partition(0).drop();
        assertThat(store.stats().usedBytes()).isZero();
        Intake intake = Intake.open(catalog.find("t").partition(0), Mode.FILL, new Intake.Scratch());
        intake.begin(0);
        return intake;
    }

    /** Verifying proves that no row lacks an entry and that no page is lost. */
    private void assertOutcome(Intake intake, long rolledBack, Map<String, String> expected) {
        store.verify();
        assertThat(intake.rowsRolledBack()).isEqualTo(rolledBack);
        Intake.complete(List.of(new Intake.Whole(intake, new Stand(Lineage.fresh(), 0))), PartitionState.OWNING);
        var actual = new HashMap<String, String>();
        for (Cursor<String, String> cursor = table.scan(); cursor.next(); ) {
            actual.put(cursor.key(), cursor.value());
        }
        assertThat(actual).isEqualTo(expected);
        store.verify();
    }

    private static Map<String, String> rows(IntPredicate included) {
        return IntStream.range(0, ROWS)
                .filter(included)
                .boxed()
                .collect(Collectors.toMap(IntakeRollbackTest::key, IntakeRollbackTest::value));
    }

    private static String key(int row) {
        return "%03d".formatted(row);
    }

    /** Empty, small and fragmented values. */
    private static String value(int row) {
        return key(row).repeat(row % 9 == 4 ? 400 + row : row % 30);
    }
}
