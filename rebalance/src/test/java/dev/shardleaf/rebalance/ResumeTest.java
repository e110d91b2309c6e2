package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.rebalance.Relay.Fault;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Faults on real sockets. The simulation covers their combinations. */
@Tag("slow")
class ResumeTest extends TwoNodes {
    private Transfer.Builder pullThrough(Fault fault, long afterBytes) throws IOException {
        return Transfer.builder(
                target,
                closeLater(new Relay(server.address(), fault, afterBytes)).address(),
                USERS);
    }

    @ParameterizedTest
    @EnumSource(names = {"CUT", "FLIP_A_BIT"})
    void goesOnFromTheLastAppliedFrame(Fault fault) throws IOException {
        Table<Long, String> users = load(source, 1, 50_000);

        TransferProgress progress = run(pullThrough(fault, 1_200_000)).progress();

        assertSame(users, users(target));
        assertThat(progress.resumes()).isGreaterThan(2);
        assertThat(progress.restarts()).isZero();
        assertThat(progress.rows()).isEqualTo(50_000);
    }

    @Test
    void aLineThatDamagesEveryFrameFailsByTheDeadline() throws IOException {
        load(source, 1, 10_000);
        Transfer transfer = start(pullThrough(Fault.FLIP_A_BIT, 5000).timeout(Duration.ofSeconds(2)));

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContainingAll("Gave up", "checksum");
    }

    @Test
    void aSilentSupplierFailsTheTransferAndFinishedPartitionsStay() throws IOException {
        load(source, 4, 30_000);
        Transfer transfer = start(pullThrough(Fault.FALL_SILENT, 2_000_000).timeout(Duration.ofSeconds(2)));

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContainingAll("Gave up", "silent");
        assertThat(states(users(target))).startsWith(OWNING).endsWith(EVICTED).doesNotContain(MOVING);
    }

    @Test
    void unfinishedPartitionsRestartFromAnotherSupplier() {
        Table<Long, String> users = load(source, 4, 20_000);
        Store spare = newStore(Store.builder());
        load(spare, 4, 20_000);
        SupplyServer spareServer = closeLater(SupplyServer.builder(spare).start());
        Transfer transfer = start(pull().fallback(spareServer.address()).maxBytesPerSecond(500_000));
        waitUntil(() -> transfer.progress().partitionsDone() > 0);

        server.close();
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        transfer.await(WAIT);

        assertSame(users, users(target));
        assertThat(transfer.progress().restarts()).isOne();
        assertThat(transfer.progress().rows()).isLessThan(25_500);
    }

    @Test
    void aBackupCatchesUpWithARestartedServer() {
        Table<Long, String> users = load(source, 8, 8000);
        Transfer transfer = run(pull().follow(true));
        InetSocketAddress address = server.address();

        server.close();
        users.remove(1L);
        closeLater(SupplyServer.builder(source).bind(address).start());
        transfer.await(WAIT);

        assertSame(users, users(target));
        assertThat(transfer.progress().rows()).isEqualTo(8000);
        assertThat(transfer.progress().changes()).isOne();
    }

    @Test
    void aRestartDoesNotBringBackATableThatWasDroppedHere() {
        load(source, 2, 100);
        Transfer transfer = run(pull().follow(true));
        InetSocketAddress address = server.address();

        server.close();
        target.dropTable(USERS);
        closeLater(SupplyServer.builder(source).bind(address).start());

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContaining("was dropped");
        assertThat(target.tableNames()).isEmpty();
    }

    @Test
    void aBackupIsNotOverwrittenByAFallbackThatLags() {
        Table<Long, String> users = load(source, 1, 1000);
        Store lagging = newStore(Store.builder());
        run(Transfer.builder(lagging, server.address(), USERS).follow(true)).close();
        users.put(1L, "missed by the fallback");
        SupplyServer fallback = closeLater(SupplyServer.builder(lagging).start());
        Transfer transfer = run(pull().follow(true).fallback(fallback.address()).timeout(Duration.ofSeconds(2)));

        server.close();

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContaining("the supplier's history is older");
        assertSame(users, users(target));
    }

    @Test
    void aBackupIsNotOverwrittenByASupplierThatCameBackEmpty() {
        Table<Long, String> users = load(source, 2, 1000);
        Transfer transfer = run(pull().follow(true));
        InetSocketAddress address = server.address();
        Store amnesiac = newStore(Store.builder());
        Table<Long, String> empty = load(amnesiac, 2, 0);
        for (long key = 0; key < 2000; key++) {
            empty.put(-key, "enough new writes to pass the backup's position");
        }

        server.close();
        closeLater(SupplyServer.builder(amnesiac).bind(address).start());

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContaining("history is unrelated");
        assertThat(transfer.failedPartitions()).containsOnlyKeys(0, 1);
        assertThat(states(users(target))).containsOnly(BACKUP);
        assertSame(users, users(target));
    }
}
