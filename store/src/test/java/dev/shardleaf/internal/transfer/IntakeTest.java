package dev.shardleaf.internal.transfer;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.TypedTables;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.MissingPartitioner;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.read.KeptRows;
import dev.shardleaf.internal.transfer.Intake.Whole;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The steps of receiving a partition: what each does to its rows and state, and what it tells the journal. */
class IntakeTest {
    private static final Instant DEADLINE = TestClock.START.plusSeconds(60);
    private static final KeyedHash HASH = new KeyedHash(1, 2);

    private final NotingJournal journal = new NotingJournal();
    private final Catalog catalog = new Catalog(1 << 20, 0, 512, journal);
    private final LocalPartition partition = partitionOf("t", TableOptions.defaults());
    private final Table<String, String> host = TypedTables.ofStrings(partition.table());

    @BeforeEach
    void stopTheClock() {
        catalog.expiry().useClock(new TestClock());
        catalog.room().expirer().start(false);
    }

    @AfterEach
    void verifyAndClose() {
        catalog.verify();
        assertThat(journal.reservedBytes).isZero();
        catalog.close();
    }

    @Test
    void openingIsRefusedWithItsCause() {
        host.put("a", "old");
        assertThatThrownBy(() -> Intake.open(partition, Mode.FILL, new Intake.Scratch()))
                .hasMessageContaining("holds 1 rows");

        journal.full = true;
        assertThatThrownBy(this::open).isInstanceOf(DiskFullException.class);
        assertHolds(OWNING, "a=old");
        journal.full = false;

        open();
        assertThat(partition.state()).isEqualTo(MOVING);
        assertThatThrownBy(this::open).hasMessageContaining("another transfer");
    }

    @Test
    void aTableThatLacksItsPartitionerCannotReceive() {
        var options = TableOptions.defaults().partitions(2).partitioner(new MissingPartitioner("mine"));
        assertThatThrownBy(() -> Intake.checkCanOpen(partitionOf("other", options), Mode.REPLACE))
                .hasMessageContaining("needs its partitioner");
    }

    @Test
    void theJournalGivesUpAnEmptyPartitionAndGetsTheHostsRowsIfThatIsUndone() {
        assertThat(journal.during(this::open)).containsExactly("EVICTED at 0");
        Intake intake = (Intake) partition.holding().receiver();
        host.put("a", "host");

        assertThat(journal.during(intake::undo)).containsExactly("OWNING at 0", "a=host at 0");
        assertHolds(OWNING, "a=host");
    }

    @Test
    void aCopysFileStartsWithWhatTheHostHasWritten() {
        Intake intake = open();
        assertThat(journal.during(() -> intake.begin(0))).containsExactly("begin copy");
        host.put("a", "host");
        assertThat(journal.during(() -> preload(intake, "a=1", "b=1"))).containsExactly("b=1 at 0");

        assertThat(journal.during(() -> intake.begin(0))).endsWith("a=host at 0");
        assertHolds(MOVING, "a=host");
    }

    @Test
    void oldRowsCanBePatchedUntilACopyBeginsAndGoWhenItIsOwned() {
        host.put("a", "old");
        Intake intake = open();
        host.put("b", "host");
        assertThat(intake.canBePatched()).isTrue();

        intake.begin(0);
        assertThat(intake.canBePatched()).isFalse();
        assertThat(intake.isDetached()).isFalse();
        assertHolds(MOVING, "b=host");

        complete(intake, OWNING, 7);
        assertThat(intake.isDetached()).isTrue();
        assertThat(partition.position()).isEqualTo(7);
        assertHolds(OWNING, "b=host");
    }

    @Test
    void aFollowerThatBeginsAnewGoesBackToItsLastCopyWithTheHostsWrites() {
        Intake intake = followerWithHostKeys("b", "d");
        intake.begin(0);
        preload(intake, "a=2", "c=2");
        assertThatThrownBy(() -> host.put("c", "host")).hasMessageContaining("is BACKUP");
        assertThat(host.get("a")).isEqualTo("1");
        host.remove("b");
        host.put("d", "host");
        assertHolds(MOVING, "a=2", "c=2", "d=host");

        assertThat(journal.during(intake::close)).containsSubsequence("abandon copy", "d=host at 10");

        assertThat(partition.position()).isEqualTo(10);
        assertHolds(BACKUP, "a=1", "d=host");
    }

    @Test
    void aCheckpointGetsTheLastCompleteRowsAndNeverThoseOfACopy() {
        Intake intake = copy("a=1");
        assertThat(checkpointed()).isEmpty();

        complete(intake, BACKUP, 10);
        assertThat(checkpointed()).containsExactly("a=1");

        intake.begin(0);
        preload(intake, "a=2");
        assertThat(checkpointed()).containsExactly("a=1");

        complete(intake, BACKUP, 20);
        assertThat(checkpointed()).containsExactly("a=2");
    }

    @Test
    void theJournalKeepsOldRowsWhileTheyAreReceivedAnew() {
        host.put("a", "old");
        assertThat(journal.during(this::open)).isEmpty();
    }

    @Test
    void aCopyThatCannotTakeOverTheHostsWritesDoesNotBegin() {
        String large = "x".repeat(5000);
        host.put("a", "old");
        Intake intake = open();
        host.put("b", "host");
        host.put("c", large);
        refusePagesAfter(4); // Enough for the first, so that the new copy has pages to give back.
        ThrowingCallable begin = () -> intake.begin(0);

        assertThat(journal.during(() -> assertThatThrownBy(begin).isInstanceOf(StoreFullException.class)))
                .containsExactly("begin copy", "b=host at 1", "abandon copy");
        assertHolds(MOVING, "a=old", "b=host", "c=" + large);
    }

    @Test
    void anAbandonedCopyMakesRoomForTheHostsWritesAmongTheOldRows() {
        String large = "x".repeat(300_000);
        Intake intake = followerWithHostKeys("d");
        intake.begin(0);
        preload(intake, "b=" + large, "c=" + large);
        host.put("d", large);

        intake.close();

        assertHolds(BACKUP, "a=1", "d=" + large);
    }

    @Test
    void theOldRowsComeBackEvenIfTheHostsWritesFindNoRoomAmongThem() {
        Intake intake = followerWithHostKeys("d");
        intake.begin(0);
        host.put("d", "x".repeat(2000));
        refusePagesAfter(0);

        intake.close();

        assertHolds(BACKUP, "a=1", "d=first");
    }

    @Test
    void aDropFreesTheOldRowsTooAndWhatIsSuppliedLaterIsIgnored() {
        host.put("a", "old");
        Intake intake = copy("b=1");
        partition.drop();

        preload(intake, "c=1");
        assertThat(journal.during(() -> complete(intake, OWNING, 7))).isEmpty();
        assertThat(intake.agreesWithCount(2)).isTrue();
        assertHolds(EVICTED);
    }

    @Test
    void aPreloadLeavesAKeyThatHasARowAsItIs() {
        Intake intake = copy("a=1");
        preload(intake, "a=2");
        assertThat(intake.rowsRolledBack()).isEqualTo(1);
        assertHolds(MOVING, "a=1");
    }

    @Test
    void aPreloadWhoseRowsDoNotAllFitKeepsThoseBefore() {
        Intake intake = copy("a=1");
        refusePagesAfter(0);
        assertThatThrownBy(() -> preload(intake, "b=1", "c=" + "x".repeat(2000), "d=1"))
                .isInstanceOf(StoreFullException.class);
        assertThat(intake.rowsRolledBack()).isEqualTo(2);
        assertHolds(MOVING, "a=1", "b=1");
    }

    @Test
    void theCountMustAgreeUnlessARowWasRefusedOrTheHostWrote() {
        Intake intake = copy();
        intake.preload(rows("a=1", "b=1"), 0, 2, row -> row == 1);
        assertThat(intake.agreesWithCount(2)).isTrue();

        intake.begin(0);
        intake.preload(rows("a=1", "b=1"), 0, 2, row -> true);
        assertThat(intake.agreesWithCount(2)).isTrue();
        assertThat(intake.agreesWithCount(3)).isFalse();

        host.remove("c");
        assertThat(intake.agreesWithCount(3)).isTrue();
    }

    @Test
    void changesApplyInTheirOrderPastTheHostsKeysAndAreRecordedAsOne() {
        Intake intake = copy("a=1", "b=1");
        host.put("c", "host");
        complete(intake, BACKUP, 10);

        assertThat(journal.during(() -> apply(intake, 15, "b=2", "c=2", "a", "b=3", "a=4")))
                .containsExactly("pace", "b=2 a b=3 a=4 at 15", "reached 15");

        assertThat(partition.position()).isEqualTo(15);
        assertHolds(BACKUP, "a=4", "b=3", "c=host");
    }

    @Test
    void changesThatFailHalfWayAreRecordedAtTheOldPosition() {
        Intake intake = follower("a=1", "b=1");
        refusePagesAfter(0);
        ThrowingCallable changes = () -> apply(intake, 12, "b", "a=" + "x".repeat(2000));

        assertThat(journal.during(() -> assertThatThrownBy(changes).isInstanceOf(StoreFullException.class)))
                .containsExactly("pace", "b at 10");

        assertThat(partition.position()).isEqualTo(10);
        assertHolds(BACKUP, "a=1");
    }

    @Test
    void aFullLogRefusesTheChangesOfAFollowerButNotThoseOfACopy() {
        Intake intake = copy();
        journal.full = true;
        apply(intake, 1, "a=1");
        complete(intake, BACKUP, 1);

        assertThatThrownBy(() -> apply(intake, 2, "a=2")).isInstanceOf(DiskFullException.class);
        assertThatThrownBy(() -> intake.clear(2)).isInstanceOf(DiskFullException.class);
        assertHolds(BACKUP, "a=1");
    }

    @Test
    void aClearSparesTheHostsKeys() {
        Intake intake = copy("a=1", "b=1", "c=1");
        host.put("b", "host");
        complete(intake, BACKUP, 10);

        assertThat(journal.during(() -> intake.clear(11))).containsExactly("a c at 10", "reached 11");
        assertHolds(BACKUP, "b=host");
    }

    @Test
    void aClearWithNoKeyToSpareIsRecordedWithItsPosition() {
        Intake intake = follower("a=1");
        assertThat(journal.during(() -> intake.clear(11))).containsExactly("cleared at 11", "reached 11");
        assertHolds(BACKUP);
    }

    @Test
    void aSuppliedCommitSparesTheHostsKeysAndMovesEveryTableOn() {
        Intake intake = copy("a=1", "b=1");
        host.put("b", "host");
        complete(intake, BACKUP, 10);
        Intake untouched = followerOf("untouched");
        var commit = new SuppliedCommit();
        commit.add(intake, rows("a=2", "b=2"), 12);
        commit.add(untouched, rows(), 20);

        assertThat(journal.during(commit::apply)).containsSubsequence("a=2 at 12", "reached 12", "reached 20");

        assertThat(partition.position()).isEqualTo(12);
        assertThat(untouched.partition().position()).isEqualTo(20);
        assertHolds(BACKUP, "a=2", "b=host");
    }

    @ParameterizedTest
    @CsvSource({"1, a=1, 10", "0, a=2, 11"})
    void aSuppliedCommitIsLeftOutOnlyIfATableThatItWritesHasBeenTakenOver(int rowsOfOther, String row, long position) {
        Intake intake = follower("a=1");
        Intake other = followerOf("other");
        complete(other, OWNING, 5);
        var commit = new SuppliedCommit();
        commit.add(intake, rows("a=2"), 11);
        commit.add(other, rowsOfOther == 0 ? rows() : rows("z=2"), 6);

        commit.apply();

        assertThat(other.partition().size()).isZero();
        assertThat(partition.position()).isEqualTo(position);
        assertHolds(BACKUP, row);
    }

    @Test
    void copiesAreSyncedAndThenCommittedTogether() {
        Intake first = copy("a=1");
        Intake second = Intake.open(partitionOf("other", TableOptions.defaults()), Mode.FILL, new Intake.Scratch());
        second.begin(0);

        assertThat(journal.during(() -> Intake.complete(
                        List.of(
                                new Whole(first, new Stand(Lineage.fresh(), 5)),
                                new Whole(second, new Stand(Lineage.fresh(), 6))),
                        BACKUP)))
                .hasSize(5)
                .startsWith("sync copy", "sync copy", "commit of 2")
                .contains("copy of 1 is BACKUP at 5", "copy of 0 is BACKUP at 6");
    }

    @Test
    void aCopyThatCouldNotBeWrittenGoesNoFurther() {
        Intake intake = copy("a=1");
        journal.copyFailed = true;
        assertEveryStepThrows(intake, DiskFullException.class);
        assertHolds(MOVING, "a=1");
    }

    @Test
    void aCopyThatCouldNotRememberAKeyOfTheHostsGoesNoFurther() {
        Intake intake = copy("a=1", "b=1");
        refusePagesAfter(0);
        host.remove("b");
        catalog.pool().beforeAllocation(() -> {});
        assertEveryStepThrows(intake, StoreFullException.class);
        assertHolds(MOVING, "a=1");
    }

    @Test
    void theBoundOfTheSourcesIdsIsTakenOver() {
        copy().learnUsedIds(1000);
        assertThat(partition.usedIds().bound()).isEqualTo(1000);
    }

    @Test
    void theHostsLapsedRowsGoOnlyIfTheyAreAllThatDiffers() {
        Intake intake = copy();
        host.put("lasting", "host");
        long both = putExpiring("a") + putExpiring("b");

        intake.removeLapsedRows(2, HASH, both + 1);
        intake.removeLapsedRows(0, HASH, both);
        assertHolds(MOVING, "a=host", "b=host", "lasting=host");

        intake.removeLapsedRows(2, HASH, both);
        assertHolds(MOVING, "lasting=host");
    }

    @Test
    void aRowOfTheHostsHasNotLapsedWhileTheSupplySaysThatTheSourceHasIt() {
        Intake intake = copy();
        putExpiring("a");
        putExpiring("b");
        long lapsed = putExpiring("c") + putExpiring("d");
        preload(intake, "a=1", "c=1");
        apply(intake, 2, "b=1", "c");

        intake.removeLapsedRows(2, HASH, lapsed);
        assertHolds(MOVING, "a=host", "b=host");
    }

    @Test
    void aSuppliedCommitAlsoSaysWhatTheSourceHas() {
        Intake intake = copy();
        putExpiring("a");
        long lapsed = putExpiring("b");
        commit(intake, 1, "a=1");

        intake.removeLapsedRows(1, HASH, lapsed);
        assertHolds(MOVING, "a=host");
    }

    @Test
    void rowsThatWereOfferedCountAsTheSourcesUntilACopyBegins() {
        host.put("old", "row");
        Intake intake = open();
        long digest = putExpiring("a");
        var described = new ArrayList<Long>();
        intake.offerRows(() -> described.add(partition.size()));
        assertThat(described).containsExactly(2L);

        intake.removeLapsedRows(1, HASH, digest);
        assertHolds(MOVING, "a=host", "old=row");

        intake.begin(0);
        intake.removeLapsedRows(1, HASH, digest);
        assertHolds(MOVING);
    }

    @Test
    void afterAClearTheSourceHasNoneOfTheHostsRows() {
        Intake intake = copy("a=1");
        long digest = putExpiring("a");
        intake.clear(1);
        intake.removeLapsedRows(1, HASH, digest);
        assertHolds(MOVING);
    }

    private LocalPartition partitionOf(String table, TableOptions options) {
        var definition = new TableDefinition(table, options, TableDefinition.USER_CODEC, TableDefinition.USER_CODEC);
        return catalog.findOrCreate(definition).partition(0);
    }

    private Intake open() {
        return Intake.open(partition, Mode.REPLACE, new Intake.Scratch());
    }

    private Intake copy(String... rows) {
        Intake intake = open();
        intake.begin(rows.length);
        if (rows.length > 0) {
            preload(intake, rows);
        }
        return intake;
    }

    /** Returns a complete copy at position 10. */
    private Intake follower(String... rows) {
        Intake intake = copy(rows);
        complete(intake, BACKUP, 10);
        return intake;
    }

    /** The same, with the row a=1 and these keys, which the host has written and so may write again. */
    private Intake followerWithHostKeys(String... keys) {
        Intake intake = copy("a=1");
        for (String key : keys) {
            host.put(key, "first");
        }
        complete(intake, BACKUP, 10);
        return intake;
    }

    /** Returns a complete and empty copy of another table. */
    private Intake followerOf(String table) {
        Intake intake = Intake.open(partitionOf(table, TableOptions.defaults()), Mode.FILL, new Intake.Scratch());
        intake.begin(0);
        complete(intake, BACKUP, 0);
        return intake;
    }

    /** Has the host put a row with a deadline, and returns its digest. */
    private long putExpiring(String key) {
        host.put(key, "host", DEADLINE);
        RowBuffer row = rows(key + "=host");
        row.setLastDeadline(DEADLINE.toEpochMilli());
        return HASH.ofRow(row, 0);
    }

    private void refusePagesAfter(int allowed) {
        var left = new AtomicInteger(allowed);
        catalog.pool().beforeAllocation(() -> {
            if (left.getAndDecrement() <= 0) {
                throw new OutOfPagesException("Planted.");
            }
        });
    }

    private List<String> checkpointed() {
        var found = new ArrayList<String>();
        new KeptRows().read(partition, rows -> found.addAll(NotingJournal.inWords(rows)));
        return found;
    }

    private void assertHolds(PartitionState state, String... expected) {
        var found = new ArrayList<String>();
        new KeptRows().read(partition, partition.holding().data(), rows -> found.addAll(NotingJournal.inWords(rows)));
        assertThat(found).containsExactly(expected);
        assertThat(partition.state()).isEqualTo(state);
        catalog.verify();
    }

    private static void assertEveryStepThrows(Intake intake, Class<? extends Throwable> failure) {
        List<ThrowingCallable> steps = List.of(
                () -> intake.begin(0),
                () -> preload(intake, "b=2"),
                () -> apply(intake, 1, "b=2"),
                () -> commit(intake, 1, "b=2"),
                () -> intake.clear(1),
                () -> complete(intake, BACKUP, 1),
                () -> complete(intake, OWNING, 1));
        assertThat(steps).allSatisfy(step -> assertThatThrownBy(step).isInstanceOf(failure));
    }

    private static void complete(Intake intake, PartitionState state, long position) {
        Intake.complete(List.of(new Whole(intake, new Stand(Lineage.fresh(), position))), state);
    }

    private static void preload(Intake intake, String... rows) {
        intake.preload(rows(rows), 0, rows.length, null);
    }

    private static void apply(Intake intake, long position, String... changes) {
        intake.applyChanges(rows(changes), 0, changes.length, position);
    }

    private static void commit(Intake intake, long position, String... changes) {
        var commit = new SuppliedCommit();
        commit.add(intake, rows(changes), position);
        commit.apply();
    }

    /** A put is {@code key=value}, and a removal its key. */
    private static RowBuffer rows(String... changes) {
        var rows = new RowBuffer();
        for (String change : changes) {
            String[] parts = change.split("=", 2);
            if (parts.length == 1) {
                rows.remove(parts[0].getBytes(UTF_8));
            } else {
                rows.put(parts[0].getBytes(UTF_8), parts[1].getBytes(UTF_8));
            }
        }
        return rows;
    }
}
