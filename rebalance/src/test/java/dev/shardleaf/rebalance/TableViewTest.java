package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import dev.shardleaf.TableView;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Scans of the partitions in some states, on nodes that own, back up and hand off. */
class TableViewTest extends TwoNodes {
    private static final int ROWS = 4_000;

    private final Table<Long, String> here = load(source, 4, ROWS);

    @Test
    void theOwnersTogetherHaveEachRowOnce() {
        start(pull().partitions(0).follow(true)).handoff(WAIT);
        run(pull().partitions(1, 2).follow(true));
        Table<Long, String> there = users(target);

        assertThat(here.only(OWNING).size() + there.only(OWNING).size()).isEqualTo(ROWS);
        assertThat(Stream.concat(here.only(OWNING).stream(), there.only(OWNING).stream())
                        .map(Map.Entry::getKey)
                        .sorted())
                .containsExactlyElementsOf(contents(here).keySet());
        assertThat(contents(here.only(RENTING).scan()))
                .isEqualTo(contents(there.partition(0).scan()));
        assertThat(there.only(OWNING, BACKUP).size()).isEqualTo(there.size());
        assertThat(contents(there.only(BACKUP).scan(10L, 90L)).keySet())
                .containsExactlyElementsOf(contents(here.scan(10L, 90L)).keySet().stream()
                        .filter(key -> there.partition(there.partitionOf(key)).state() == BACKUP)
                        .toList());
        Range<Long> backwards = Range.between(10L, 90L).descending();
        assertThat(here.only(OWNING, RENTING).stream(backwards).toList())
                .isEqualTo(here.stream(backwards).toList());
    }

    @Test
    void aScanKeepsThePartitionsThatItOpenedWith() {
        Transfer transfer = run(pull().follow(true));
        TableView<Long, String> ownedThere = users(target).only(OWNING);
        Cursor<Long, String> ofSource = here.only(OWNING).scan();
        Cursor<Long, String> ofTarget = ownedThere.scan();

        transfer.handoff(WAIT);

        assertThat(contents(ofSource)).hasSize(ROWS);
        assertThat(contents(ofTarget)).isEmpty();
        assertThat(here.only(OWNING).size()).isZero();
        assertThat(ownedThere.size()).isEqualTo(ROWS);
    }

    @Test
    void aScanThrowsIfATransferHasReplacedItsPartition() {
        run(pull());
        here.remove(1L);
        Cursor<Long, String> cursor = users(target).scan();

        run(pull().replace(true));

        assertThatThrownBy(() -> contents(cursor)).isInstanceOf(PartitionStateException.class);
    }

    @Test
    void statesThatCannotBeReadAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> here.only(MOVING));
        assertThatIllegalArgumentException().isThrownBy(() -> here.only(OWNING, EVICTED));
    }
}
