package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.PartitionState;
import dev.shardleaf.Stats;
import dev.shardleaf.Store;
import java.lang.management.ManagementFactory;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class TransferStatsTest extends TwoNodes {
    @Test
    void aTransferCountsForItsTableAndShowsInJmxWhileItRuns() throws Exception {
        MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
        var pattern = new ObjectName("dev.shardleaf:type=Transfer,store=copy,name=users-*");
        Store copy = newStore(Store.builder().jmxName("copy"));
        load(source, 2, 1000);

        Transfer transfer = run(Transfer.builder(copy, server.address(), USERS)
                .follow(true)
                .entryInitializer(row -> row.value()[0] != '7'));

        assertThat(users(copy).stats())
                .extracting(Stats::rowsReceived, Stats::rowsRolledBack)
                .containsExactly(1000L, 111L);
        assertThat(users(copy).stats().partitions()).containsEntry(PartitionState.BACKUP, 2);
        assertThat(source.stats().hits()).isZero();
        ObjectName bean = jmx.queryNames(pattern, null).iterator().next();
        assertThat(jmx.getAttribute(bean, "RowsRolledBack")).isEqualTo(111L);
        assertThat(jmx.getAttribute(bean, "TimeLeftMillis")).isEqualTo(0L);
        transfer.close();
        assertThat(jmx.queryNames(pattern, null)).isEmpty();
    }
}
