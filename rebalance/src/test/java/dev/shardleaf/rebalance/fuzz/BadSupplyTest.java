package dev.shardleaf.rebalance.fuzz;

import static dev.shardleaf.rebalance.fuzz.ScriptedPeer.keysOf;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.BEGIN;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.CHANGES;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.COMPARE;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.END;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.FAILED;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.LINEAGE;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.PATCH;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.RELEASED;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.ROWS;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.SEALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames with right checksums and wrong contents. Each starts with a sound section, which must not be applied. */
class BadSupplyTest {
    private static final byte[] VALUE = {1};

    private final ScriptedPeer peer = new ScriptedPeer();
    private final Demander demander = peer.startDemander();
    private final List<byte[]> keys = keysOf(0);
    private final RowBuffer rows = new RowBuffer().put(keysOf(1).get(0), VALUE);
    private final FieldWriter sections = new FieldWriter();
    private long frames;
    private int pagesTaken;

    @BeforeEach
    void beginBothCopies() {
        peer.say(FrameType.WELCOME, 0, new byte[0], peer.welcome());
        FieldWriter begin = new FieldWriter();
        begin.section(BEGIN, 0, 0, 0).value(0).value(0).section(ROWS, 0, 0, 1);
        begin.section(BEGIN, 0, 1, 0).value(0).value(0);
        supply(Frames.bytesOf(new RowBuffer().put(keys.get(1), VALUE)), begin);
        assertThat(peer.table.partition(0).size()).isOne();
        sections.section(ROWS, 0, 1, 1);
        LocalStore.catalogOf(peer.store).pool().beforeAllocation(() -> pagesTaken++);
    }

    @AfterEach
    void finish() {
        peer.finish();
    }

    private void supply(byte[] rowBytes, FieldWriter fields) {
        peer.say(FrameType.SUPPLY, ++frames, rowBytes, Frames.bytesOf(fields));
    }

    private void assertRefused(String reason) {
        assertRefused(Frames.bytesOf(rows), reason);
    }

    private void assertRefused(byte[] rowBytes, String reason) {
        supply(rowBytes, sections);
        assertThat(peer.farewell()).contains(reason);
        assertThat(demander.completion()).isCompletedExceptionally();
        assertThat(pagesTaken).isZero();
    }

    @Test
    void theSoundSectionAloneIsApplied() {
        supply(Frames.bytesOf(rows), sections);
        assertThat(peer.farewell()).isEmpty();
        assertThat(pagesTaken).isPositive();
    }

    @Test
    void keysOutOfOrder() {
        rows.put(keys.get(3), VALUE).put(keys.get(2), VALUE);
        sections.section(ROWS, 0, 0, 2);
        assertRefused("ascending");
    }

    @Test
    void aKeyThatAnEarlierFrameHasPassed() {
        rows.put(keys.get(1), VALUE);
        sections.section(ROWS, 0, 0, 1);
        assertRefused("ascending");
    }

    @Test
    void aRemovalAmongScannedRows() {
        rows.remove(keys.get(2));
        sections.section(ROWS, 0, 0, 1);
        assertRefused("not puts");
    }

    @Test
    void aRowOfAnotherPartition() {
        rows.put(keysOf(1).get(5), VALUE);
        sections.section(CHANGES, 0, 0, 1).value(1);
        assertRefused("was sent for partition 0");
    }

    @Test
    void aRowThatRunsPastTheFrame() {
        byte[] bytes = Frames.bytesOf(rows.put(keys.get(2), VALUE));
        bytes[rows.rowOffset(1) + 2]++;
        sections.section(ROWS, 0, 0, 1);
        assertRefused(bytes, "malformed");
    }

    @Test
    void moreRowsInSectionsThanInTheFrame() {
        sections.section(ROWS, 0, 0, 1);
        assertRefused("row count");
    }

    @Test
    void rowsThatNoSectionOwns() {
        rows.put(keys.get(2), VALUE);
        assertRefused("has 2 rows");
    }

    @Test
    void aPartitionThatWasNotDemanded() {
        sections.section(BEGIN, 0, 2, 0).value(0).value(0);
        assertRefused("out of place");
    }

    @Test
    void aPatchOfRowsThatWereNotOffered() {
        sections.section(PATCH, 0, 0, 0).value(0).value(0);
        assertRefused("out of place");
    }

    @Test
    void aComparisonOfRowsThatWereNotOffered() {
        sections.section(COMPARE, 0, 0, 0).values(16, 1, 2);
        assertRefused("out of place");
    }

    @Test
    void aLineageWhoseTermsFall() {
        sections.section(LINEAGE, 0, 0, 0).values(7, 1, 7, 0, 0, 8, 2);
        assertRefused("lineage is malformed");
    }

    @Test
    void aLineageThatIsCutShort() {
        sections.section(LINEAGE, 0, 0, 0).values(7, 0, 7);
        assertRefused("lineage is malformed");
    }

    @Test
    void aFailureWithoutAReason() {
        sections.section(FAILED, 0, 0, 0);
        assertRefused("has 0 values");
    }

    @Test
    void aReleaseOfAPartitionThatDoesNotExist() {
        sections.section(RELEASED, 0, 2, 0);
        assertRefused("out of place");
    }

    @Test
    void aFailureEndsOnlyItsPartitionAndItsReasonIsMadePrintable() {
        sections.section(FAILED, 0, 0, 0).values(FieldWriter.valuesOf("It is\ngone."));
        supply(Frames.bytesOf(rows), sections);
        supply(
                new byte[0],
                new FieldWriter()
                        .section(RELEASED, 0, 0, 0)
                        .section(END, 0, 1, 0)
                        .values(1, 1));

        assertThat(peer.farewell()).isEmpty();
        assertThat(demander.failures()).isEqualTo(Map.of(0, "It is gone."));
        assertThat(peer.table.partition(0).state()).isEqualTo(PartitionState.EVICTED);
        assertThat(peer.table.partition(1).state()).isEqualTo(PartitionState.BACKUP);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, Sketch.MAX_CELLS + 1, (1L << 32) + 16})
    void aComparisonOfHeldRowsWithAnImpossibleSize(long cells) {
        assertHeldRowSurvives(new FieldWriter().section(COMPARE, 0, 0, 0).values(cells, 1, 2));
    }

    @Test
    void twoComparisonsAtOnce() {
        FieldWriter fields = new FieldWriter().section(COMPARE, 0, 0, 0).values(16, 1, 2);
        assertHeldRowSurvives(fields.section(COMPARE, 0, 0, 0).values(16, 1, 2));
    }

    private void assertHeldRowSurvives(FieldWriter fields) {
        ScriptedPeer holder = new ScriptedPeer();
        try {
            holder.table.put(keys.get(0), VALUE);
            holder.startDemander();
            holder.say(FrameType.WELCOME, 0, new byte[0], holder.welcome());
            holder.say(FrameType.SUPPLY, 1, new byte[0], Frames.bytesOf(fields));
            assertThat(holder.farewell()).contains("COMPARE section", "out of place");
            assertThat(holder.table.get(keys.get(0))).isEqualTo(VALUE);
        } finally {
            holder.finish();
        }
    }

    @Test
    void aSealThatWasNotAskedFor() {
        sections.section(SEALED, 0, 0, 0).value(0).value(1).value(0);
        assertRefused("out of place");
    }

    @Test
    void aCopyThatEndsShortIsNotComplete() {
        supply(new byte[0], new FieldWriter().section(END, 0, 0, 0).value(2).value(2));
        assertThat(peer.farewell()).contains("ended with 1 of its 2 rows");
        assertThat(peer.table.partition(0).state()).isEqualTo(PartitionState.EVICTED);
    }
}
