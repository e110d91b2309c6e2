package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Hash tables over real sockets, at sizes that need many frames. The simulation covers their faults. */
class HashTransferTest extends TwoNodes {
    private static final int ROWS = 30_000;

    private static final KeyedHash SOURCE_SECRET = new KeyedHash(1, 2);

    private final Table<Long, String> users = Secrets.fixedTo(
            SOURCE_SECRET,
            () -> source.table(
                    USERS,
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().index(IndexKind.HASH).partitions(2)));

    HashTransferTest() {
        users.putAll(LongStream.range(0, ROWS).boxed().collect(Collectors.toMap(key -> key, TwoNodes::valueOf)));
    }

    /** Rows in hash order that met an index which was not sized first would leave it with chains and empty pages. */
    @Test
    void aCopyResumesAndIsAsSmallAsItsSource() throws IOException {
        Relay relay = closeLater(new Relay(server.address(), Relay.Fault.CUT, 1_200_000));
        Transfer transfer = run(Transfer.builder(target, relay.address(), USERS));

        assertSame(users, users(target));
        assertThat(users(target).options()).isEqualTo(users.options());
        assertThat(transfer.progress().resumes()).isPositive();
        assertThat(target.stats().usedBytes())
                .isLessThanOrEqualTo(source.stats().usedBytes() + 4 * 4096);
    }

    @Test
    void aBackupFollowsSplitsAndMergesAndTakesOver() {
        Transfer transfer = start(pull().follow(true).maxBytesPerSecond(2_000_000));
        waitUntil(() -> transfer.progress().rows() > 0);
        LongStream.range(ROWS, ROWS + 8000).forEach(key -> users.put(key, "new"));
        users.removeAll(LongStream.range(0, ROWS).boxed().toList());
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        transfer.handoff(WAIT);

        assertHandedOff(users, users(target));
        assertThat(users(target).size()).isEqualTo(8000);
        assertThat(states(users(target))).containsOnly(PartitionState.OWNING);
    }

    /** Each of these rows travels alone, so the copy's cursor stops between two keys of one rank. */
    @Test
    void keysOfEqualRankAreEachSentOnce() {
        var firstWithRank = new HashMap<Long, Long>();
        int pairs = 0;
        for (long key = ROWS; pairs < 2; key++) {
            byte[] bytes = RowEncoder.toBytes(Codecs.LONG, key);
            Long twin = firstWithRank.putIfAbsent(KeyOrder.rankOf(SOURCE_SECRET.of(bytes, 0, bytes.length)), key);
            if (twin != null && users.partitionOf(twin) == users.partitionOf(key)) {
                users.putAll(Map.of(twin, "t".repeat(400_000), key, "k".repeat(400_000)));
                pairs++;
            }
        }
        assertThat(run(pull()).progress().rows()).isEqualTo(users.size());
        assertSame(users, users(target));
    }
}
