package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.Codecs;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BulkLoadFollowTest extends TwoNodes {
    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aFollowerGetsTheLoadsThatAreCommittedAndNoOthers(IndexKind index) {
        Table<Long, String> users = source.table(
                USERS,
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(4));
        load(users, OnDuplicate.FAIL, 0, 1000);
        Transfer transfer = run(pull().follow(true));

        load(users, OnDuplicate.LAST, 500, 10_000);
        assertThatThrownBy(() -> load(users, OnDuplicate.FAIL, 9_999, 11_000))
                .isInstanceOf(DuplicateKeyException.class);
        load(users, OnDuplicate.FIRST, 9_000, 10_500);
        transfer.handoff(WAIT);

        assertHandedOff(users, users(target));
        assertThat(users(target).size()).isEqualTo(10_500);
        assertThat(users(target).getAll(List.of(499L, 9_999L, 10_000L))).containsExactly("FAIL", "LAST", "FIRST");
    }

    private static void load(Table<Long, String> table, OnDuplicate rule, long from, long to) {
        try (BulkLoad<Long, String> load = table.bulkLoad(rule)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                for (long key = from; key < to; key++) {
                    writer.put(key, rule.name());
                }
            }
            load.commit();
        }
    }
}
