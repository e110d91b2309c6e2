package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Appender;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** No id is generated twice, wherever its partition goes. Rows are removed first, so that only the counter can tell. */
class GeneratedKeysTest extends TwoNodes {
    private static final List<String> ROWS = Collections.nCopies(100, "row");

    @Test
    void aCopyGoesOnWhereItsSourceWas() {
        Table<Long, String> users = load(source, 4, 0);
        users.appendAll(ROWS);
        users.clear();
        run(pull());
        assertThat(users(target).append("next")).isEqualTo(101);
    }

    @Test
    void aCopyThatMatchesStillLearnsOfIds() {
        Table<Long, String> users = load(source, 1, 1);
        run(pull());
        users.remove(users.append("gone"));
        assertThat(run(pull().replace(true)).progress().rows()).isZero();
        assertThat(users(target).append("next")).isEqualTo(2);
    }

    @Test
    void aHandoffLeavesNoGap() {
        Table<Long, String> users = load(source, 4, 0);
        Transfer transfer = run(pull().follow(true));
        users.appendAll(ROWS);
        users.clear();
        transfer.handoff(WAIT);
        assertThatThrownBy(() -> users.append("sealed")).isInstanceOf(PartitionStateException.class);
        assertThat(users(target).append("next")).isEqualTo(101);
    }

    @Test
    void aBackupOfABackupSkipsTheIdsThatItMayHaveMissed() {
        Table<Long, String> users = load(source, 1, 0);
        Transfer first = run(pull().follow(true));
        Store third = newStore(Store.builder());
        SupplyServer relay = closeLater(SupplyServer.builder(target).start());
        Transfer second = run(Transfer.builder(third, relay.address(), USERS).follow(true));
        users.appendAll(ROWS);
        users.clear();
        first.await(WAIT);
        second.await(WAIT);
        first.close();
        users.appendAll(ROWS);

        users(third).partition(0).own();
        assertThat(users(third).append("next")).isBetween(101 + (1L << 32), 101 + (1L << 44));
    }

    @Test
    void aPartitionThatArrivesVoidsTheIdsThatWereReservedForIt() {
        Table<Long, String> here = load(target, 2, 0);
        Table<Long, String> there = load(source, 2, 0);
        here.partition(0).drop();
        there.partition(1).drop();
        Set<Long> ids = new HashSet<>();
        try (Appender<String> appender = here.appender()) {
            LongStream.of(appender.appendAll(ROWS.subList(0, 2))).forEach(ids::add);
            LongStream.of(there.appendAll(ROWS)).forEach(ids::add);
            there.clear();
            start(pull().partitions(0).follow(true)).handoff(WAIT);
            LongStream.of(appender.appendAll(ROWS)).forEach(ids::add);
        }
        assertThat(ids).hasSize(202);
        assertThat(here.partition(0).size()).isPositive();
    }
}
