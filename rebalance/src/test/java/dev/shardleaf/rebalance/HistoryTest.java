package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which copy gives way to which, and partitions that fail by themselves. */
class HistoryTest extends TwoNodes {
    @TempDir
    Path directory;

    private Transfer.Builder follow(Store copy, Store supplier) {
        SupplyServer its = closeLater(SupplyServer.builder(supplier).start());
        return Transfer.builder(copy, its.address(), USERS).follow(true).replace(true);
    }

    private Store backupOf(Store supplier) {
        Store backup = newStore(Store.builder());
        run(follow(backup, supplier)).close();
        return backup;
    }

    private void assertRefused(Store copy, Store supplier, String reason) {
        Map<Long, String> rows = contents(users(copy));
        List<PartitionState> states = states(users(copy));
        try (Transfer transfer = follow(copy, supplier).start()) {
            assertThatThrownBy(() -> transfer.await(WAIT))
                    .hasMessageContaining(reason)
                    .hasMessageContaining("drop()");
        }
        assertThat(contents(users(copy))).isEqualTo(rows);
        assertThat(states(users(copy))).isEqualTo(states);
    }

    @Test
    void aSupplierThatStartedEmptyIsRefusedHoweverFarItGets() {
        load(source, 1, 100);
        Store backup = backupOf(source);
        load(target, 1, 5000);
        Store promoted = backupOf(target);
        users(promoted).partition(0).own();

        assertRefused(backup, target, "unrelated");
        assertRefused(backup, promoted, "unrelated");

        users(backup).partition(0).drop();
        run(follow(backup, promoted));
        assertSame(users(promoted), users(backup));
    }

    @Test
    void anOlderCopyCannotBringBackRowsThatWereRemoved() {
        load(source, 1, 100);
        Store older = backupOf(source);
        users(source).clear();

        assertRefused(backupOf(source), older, "older");
    }

    @Test
    void aPlainCopyIsABranch() {
        load(source, 1, 100);
        run(pull());
        users(source).put(1L, "later");
        run(pull().replace(true));
        assertSame(users(source), users(target));

        users(target).put(2L, "its own");
        users(source).putAll(Map.of(3L, "a", 4L, "b"));

        assertRefused(target, source, "another way");
    }

    @Test
    void aPlainCopyWhoseRowsExpireStillGivesWayToItsSource() {
        Table<Long, String> users = load(source, 1, 100);
        users.put(1L, "for a while", Duration.ofHours(1));
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
        Store.Builder copies = Store.builder().directory(directory).clock(now::get);
        try (Store copy = copies.open()) {
            run(Transfer.builder(copy, server.address(), USERS));
            now.set(now.get().plus(Duration.ofDays(1)));
            copy.removeExpired();
            assertThat(users(copy).size()).isEqualTo(99);
        }
        users.put(1L, "for good");

        Store copy = newStore(copies);
        run(Transfer.builder(copy, server.address(), USERS).replace(true));

        assertSame(users, users(copy));
    }

    @Test
    void anOwnersFollowersOutlastASupplierThatIsRefused() {
        Table<Long, String> users = load(source, 1, 100);
        Transfer following = run(pull().follow(true));
        Store stranger = newStore(Store.builder());
        load(stranger, 1, 10);

        assertRefused(source, stranger, "unrelated");
        users.put(1L, "later");

        following.await(WAIT);
        assertSame(users, users(target));
    }

    @Test
    void anOwnersFollowersGetItsWritesUntilASupplierIsAccepted() {
        Table<Long, String> users = load(source, 1, 100);
        Transfer following = run(pull().follow(true));
        long before = users.partition(0).position();
        BitSet first = BitSet.valueOf(new long[] {1});
        List<TransferTable> tables = List.of(new TransferStore(source).find(USERS));
        Intake intake = IntakeGroup.open(tables, first, Mode.REPLACE, new Intake.Scratch())
                .get(0)
                .intake(0);

        users.put(1L, "while moving");
        assertThat(users.partition(0).position()).isGreaterThan(before);
        assertThat(intake.stand().position()).isEqualTo(before);
        server.awaitBackup(USERS, 0, users.partition(0).position(), WAIT).join();
        assertThat(users(target).get(1L)).isEqualTo("while moving");

        intake.beginPatch();
        assertThatThrownBy(() -> following.await(WAIT)).hasMessageContaining("being replaced");
        intake.close();
    }

    @Test
    void anAbandonedHistoryGivesWayToTheNextTermAndConfirmsNothingOfIt() {
        Table<Long, String> users = load(source, 1, 1000);
        Store owner = backupOf(source);
        users.putAll(Map.of(1L, "abandoned", -1L, "abandoned"));
        long abandoned = users.partition(0).position();
        users(owner).partition(0).own();
        assertThat(users(owner).partition(0).position()).isGreaterThan(abandoned);

        run(follow(source, owner));
        run(pull().follow(true));

        assertSame(users(owner), users);
        server.awaitBackup(USERS, 0, users.partition(0).position(), WAIT).join();
        assertThat(server.awaitBackup(USERS, 0, abandoned, Duration.ofMillis(100)))
                .failsWithin(WAIT);
    }

    @Test
    void anOwnerThatHearsOfALaterTermStops() {
        Table<Long, String> users = load(source, 1, 100);
        Transfer loyal = run(pull().follow(true));
        Store owner = backupOf(source);
        users(owner).partition(0).own();
        Store backup = backupOf(owner);
        users.put(1L, "too late");
        loyal.await(WAIT);

        assertRefused(backup, source, "earlier owner");

        assertThat(states(users)).containsOnly(RENTING);
        assertThat(server.awaitBackup(USERS, 0, users.partition(0).position(), Duration.ofMillis(100)))
                .failsWithin(WAIT);
    }

    @Test
    void aDeposedOwnerStaysSoWhenItsResyncIsGivenUp() {
        Table<Long, String> users = load(source, 1, 20_000);
        Store owner = backupOf(source);
        users.put(1L, "abandoned");
        long abandoned = users.partition(0).position();
        users(owner).partition(0).own();
        load(owner, 1, 20_000);

        try (Transfer slow = follow(source, owner).maxBytesPerSecond(200_000).start()) {
            waitUntil(() -> slow.progress().rows() > 0);
        }
        run(pull().follow(true));

        assertThat(states(users)).containsOnly(RENTING);
        assertThat(server.awaitBackup(USERS, 0, abandoned, Duration.ofMillis(100)))
                .failsWithin(WAIT);
    }

    @Test
    void aFormerOwnerThatCrashesHalfwayThroughItsResyncComesBackSealed() {
        Store former = newStore(Store.builder().directory(directory.resolve("a")));
        load(former, 1, 20_000);
        Store owner = backupOf(former);
        users(owner).partition(0).own();
        load(owner, 1, 20_000);
        Transfer slow = start(follow(former, owner).maxBytesPerSecond(200_000));
        waitUntil(() -> slow.progress().rows() > 0);

        former.backup(directory.resolve("b"));

        assertThat(states(users(newStore(Store.builder().directory(directory.resolve("b"))))))
                .containsOnly(RENTING);
    }

    @Test
    void anEmptiedOwnerOfALaterTermIsNotFilledByAnEarlierOne() {
        load(source, 1, 100);
        run(pull().follow(true)).close();
        users(target).partition(0).own();
        users(target).clear();

        assertThatThrownBy(() -> run(pull())).hasMessageContaining("earlier owner");
        assertThat(users(target).size()).isZero();
    }

    @Test
    void aPromotionReachesThoseWhoFollowTheBackup() {
        load(source, 1, 100);
        Store relay = backupOf(source);
        Transfer following = run(follow(target, relay));

        users(relay).partition(0).own();
        following.await(WAIT);
        following.close();

        assertSame(users(relay), users(target));
        assertRefused(target, source, "earlier owner");
    }

    @Test
    void aReopenedOwnerIsFollowedAndARestoredOneIsNot() {
        Store backup;
        try (Store owner = Store.builder().directory(directory.resolve("a")).open()) {
            load(owner, 1, 1000);
            backup = backupOf(owner);
            owner.backup(directory.resolve("b"));
        }
        try (Store reopened = Store.builder().directory(directory.resolve("a")).open()) {
            users(reopened).put(1L, "after the restart");
        }
        Store owner = newStore(Store.builder().directory(directory.resolve("a")));
        try (Transfer transfer = run(follow(backup, owner))) {
            assertThat(transfer.progress().changes()).isOne();
        }

        Store restored = newStore(Store.builder().directory(directory.resolve("b")));
        users(restored).putAll(Map.of(2L, "a", 3L, "b"));

        assertRefused(backup, restored, "another way");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBackupKeepsItsHistoryInItsDirectory(boolean checkpoints) {
        load(source, 1, 1000);
        Store owner = backupOf(source);
        users(owner).partition(0).own();
        try (Store backup = Store.builder().directory(directory).open()) {
            run(follow(backup, source)).close();
            run(follow(backup, owner)).close();
            if (checkpoints) {
                backup.checkpoint();
            }
        }

        assertRefused(newStore(Store.builder().directory(directory)), source, "earlier owner");
    }

    @Test
    void aBackupOfAReadOnlyDirectoryHasItsHistory() {
        try (Store owner = Store.builder().directory(directory).open()) {
            load(owner, 1, 100);
        }
        load(source, 1, 5000);
        for (boolean readOnly : new boolean[] {true, true, false}) {
            try (Store owner =
                    Store.builder().directory(directory).readOnly(readOnly).open()) {
                if (!readOnly) {
                    users(owner).put(1L, "later");
                }
                run(follow(target, owner)).close();
                assertSame(users(owner), users(target));
                owner.verify();
            }
            assertRefused(target, source, "unrelated");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyOfAReadOnlyDirectoryRefusesItOnceDroppedOrRestored(boolean isRestored) {
        Path live = directory.resolve("live");
        Path earlier = directory.resolve("earlier");
        try (Store owner = Store.builder().directory(live).open()) {
            load(owner, 1, 100);
            owner.backup(earlier);
            users(owner).put(-1L, "late");
        }
        try (Store owner = Store.builder().directory(live).readOnly(true).open()) {
            run(follow(target, owner)).close();
        }

        try (Store owner =
                Store.builder().directory(isRestored ? earlier : live).open()) {
            if (!isRestored) {
                users(owner).partition(0).drop();
                users(owner).partition(0).own();
            }
            load(owner, 1, 200);
            assertRefused(target, owner, "unrelated");
            owner.verify();
        }
    }

    @ParameterizedTest
    @CsvSource({"0, true", "0, false", "100, true", "100, false"})
    void copiedFilesThatWereWrittenDifferentlyAreToldApart(int commonRows, boolean readOnly) throws IOException {
        Path original = directory.resolve("original");
        Path duplicate = directory.resolve("duplicate");
        try (Store owner = Store.builder().directory(original).open()) {
            load(owner, 1, commonRows);
        }
        try (Stream<Path> files = Files.walk(original)) {
            for (Path file : files.toList()) {
                Files.copy(file, duplicate.resolve(original.relativize(file)));
            }
        }
        for (Path each : List.of(original, duplicate)) {
            try (Store owner = Store.builder().directory(each).open()) {
                users(owner).put(-1L, each.getFileName().toString());
            }
        }
        try (Store owner = Store.builder().directory(original).readOnly(true).open()) {
            run(follow(target, owner)).close();
        }

        try (Store owner =
                Store.builder().directory(duplicate).readOnly(readOnly).open()) {
            assertRefused(target, owner, "another way");
            owner.verify();
        }
        try (Store owner = Store.builder().directory(original).open()) {
            users(owner).put(-2L, "later");
            owner.checkpoint();
        }
        try (Store owner =
                Store.builder().directory(original).readOnly(readOnly).open()) {
            run(follow(target, owner)).close();
            assertSame(users(owner), users(target));
            owner.verify();
        }
    }

    @Test
    void aDirectoryKeepsItsHistoryWhenAReplaceOfItIsGivenUp() {
        try (Store owner = Store.builder().directory(directory).open()) {
            load(owner, 1, 100);
        }
        try (Store owner = Store.builder().directory(directory).readOnly(true).open()) {
            run(follow(target, owner)).close();
        }
        load(source, 1, 20_000);
        try (Store owner = Store.builder().directory(directory).open()) {
            try (Transfer slow = follow(owner, source).maxBytesPerSecond(10_000).start()) {
                while (slow.progress().rows() == 0) {
                    Thread.onSpinWait();
                }
            }
            users(owner).put(-1L, "later");

            run(follow(target, owner)).close();
            assertSame(users(owner), users(target));
            assertThat(users(target).size()).isEqualTo(101);
            owner.verify();
        }
    }

    /** Shardleaf 0.1.0 wrote both directories: an owner of 200 rows, and its backup, which lacks the last write. */
    @Test
    void anOwnerAndItsBackupOfFormatOneGoOn() throws Exception {
        Store owner = openFormatOne("owner");
        Store backup = openFormatOne("backup");
        assertThat(states(users(backup))).containsOnly(BACKUP);
        assertThat(users(backup).size()).isEqualTo(200);
        load(source, 2, 0);
        assertRefused(backup, source, "older");

        try (Transfer transfer = run(follow(backup, owner))) {
            assertThat(transfer.progress().rows()).isZero();
        }

        assertThat(users(backup).get(7L)).isEqualTo("missed");
        assertSame(users(owner), users(backup));
        load(source, 2, 5000);
        assertRefused(backup, source, "unrelated");
    }

    private Store openFormatOne(String name) throws Exception {
        Path copy = Files.createDirectory(directory.resolve(name));
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/format-1", name))) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        return newStore(Store.builder().directory(copy));
    }

    @Test
    void aFollowerThatRefusedARowIsNoBackup() {
        Table<Long, String> users = load(source, 1, 100);
        Store whole = backupOf(source);
        AtomicInteger seen = new AtomicInteger();
        Transfer hollow = run(pull().follow(true).entryInitializer(row -> seen.incrementAndGet() != 50));
        users.put(1L, "later");
        hollow.await(WAIT);

        assertRefused(whole, target, "unrelated");

        assertThat(server.awaitBackup(USERS, 0, users.partition(0).position(), Duration.ofMillis(200)))
                .failsWithin(WAIT);
    }

    @Test
    void theOthersFollowOnWhenAPartitionIsDropped() {
        Table<Long, String> users = load(source, 3, 1000);
        Transfer transfer = run(pull().follow(true));

        users.partition(1).drop();
        users.clear();

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContaining("Partition 1 of table 'users' is gone");
        assertThat(transfer.failedPartitions()).containsOnlyKeys(1);
        assertThat(users(target).size())
                .isEqualTo(users(target).partition(1).size())
                .isPositive();
        users(target).partition(1).drop();
        transfer.await(WAIT);
        assertThatThrownBy(() -> transfer.handoff(WAIT)).hasMessageContaining("Partitions {1} are not owned");
        assertThat(states(users(target))).containsExactly(OWNING, EVICTED, OWNING);
    }
}
