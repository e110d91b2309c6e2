package dev.shardleaf.internal.durable;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.OWNING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.Mode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies that one thread receives share their files and their syncs. Each is a table of one partition here. */
class SharedCopyFilesTest {
    /** So many rows pass what waits on the heap, and fill a block. */
    private static final int MANY = 1500;

    private final FakeDisk disk = new FakeDisk();
    private final FakeStore store = FakeStore.open(disk);
    private final Intake.Scratch scratch = new Intake.Scratch();
    private final List<Copy> copies = new ArrayList<>();

    @AfterEach
    void verifyAndClose() {
        try (store) {
            disk.observer = (operation, file) -> {};
            store.store().verify();
        }
        assertThat(disk.openFiles).isZero();
    }

    @Test
    void manyCopiesTakeOneFileAndThreeSyncs() {
        List<Copy> all = open(256);
        int before = disk.syncs;
        all.forEach(copy -> copy.begin().supply(10));
        complete(OWNING, all);

        assertThat(disk.syncs - before).isLessThanOrEqualTo(3);
        assertThat(rowFiles()).hasSize(1);
        assertKept(disk.synced());
    }

    @ParameterizedTest
    @ValueSource(ints = {3, MANY})
    void whatChangesAfterTheNextCopyHasBegunIsKeptWholeOrNotAtAll(int lateRows) {
        List<Copy> all = open(4);
        all.forEach(copy -> copy.begin().supply(20));
        all.get(0).write(lateRows).change(2 * lateRows);
        all.get(1).change(lateRows).clear().change(2);
        all.get(2).write(lateRows).begin().supply(lateRows + 5);
        store.catalog().checkpoint();
        all.get(3).write(lateRows);
        all.get(0).table.remove("key 00001");
        all.get(0).rows.remove("key 00001");

        SplittableRandom random = new SplittableRandom(lateRows);
        List<FakeDisk> cuts = new ArrayList<>();
        disk.observer = (operation, file) -> cuts.add(disk.afterPowerCut(random));
        complete(BACKUP, all);
        disk.observer = (operation, file) -> {};

        for (FakeDisk cut : cuts) {
            try (FakeStore reopened = FakeStore.open(cut)) {
                boolean complete = all.get(0).in(reopened).partition(0).state() == BACKUP;
                all.forEach(copy -> copy.assertIn(reopened, complete ? BACKUP : EVICTED));
                reopened.store().verify();
            }
        }
        assertKept(disk.synced());
    }

    @ParameterizedTest
    @ValueSource(ints = {3, MANY})
    void aCopyGoesOnPastTheSyncOfOthers(int rows) {
        List<Copy> all = open(3);
        all.get(0).begin().supply(rows);
        all.get(1).begin().supply(rows);
        complete(OWNING, all.subList(0, 1));
        store.catalog().doChores();
        assertKept(disk.synced());

        all.get(1).change(2 * rows);
        all.get(2).begin().supply(rows);
        complete(OWNING, all.subList(1, 3));
        store.catalog().doChores();
        assertKept(disk.synced());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anAbandonedCopyDoesNotHarmThoseThatShareItsFile(int abandoned) {
        List<Copy> all = open(3);
        all.forEach(copy -> copy.begin().supply(MANY));
        all.remove(abandoned).change(MANY).intake.close();
        all.forEach(copy -> copy.change(MANY / 2));
        complete(OWNING, all);
        store.catalog().doChores();
        assertKept(disk.synced());
    }

    @Test
    void abandonedCopiesLeaveNoFile() {
        List<Copy> all = open(3);
        all.forEach(copy -> copy.begin().supply(MANY));
        all.forEach(copy -> copy.change(MANY).intake.close());
        assertThat(rowFiles()).isEmpty();
    }

    @Test
    void aCopyThatIsAbandonedAfterTheSyncOfOthersLeavesNoFileOfItsOwn() {
        List<Copy> all = open(2);
        all.forEach(copy -> copy.begin().supply(10));
        complete(OWNING, all.subList(0, 1));
        all.get(1).change(MANY).intake.close();
        store.catalog().doChores();

        assertThat(rowFiles()).hasSize(1);
        assertKept(disk.synced());
    }

    @Test
    void theCopyOfADroppedTableLetsGoOfTheFilesThatItShared() {
        List<Copy> all = open(2);
        all.forEach(copy -> copy.begin().supply(MANY));
        complete(OWNING, all.subList(0, 1));
        all.get(1).change(MANY);
        all.forEach(copy -> store.store().dropTable(copy.name));
        all.get(1).intake.close();
        store.catalog().doChores();

        assertThat(rowFiles()).isEmpty();
    }

    @Test
    void aFullDiskFailsTheCopiesThatWaitAndKeepsThoseThatAreComplete() {
        List<Copy> all = open(3);
        all.forEach(copy -> copy.begin().supply(10));
        complete(OWNING, all.subList(0, 1));
        all.get(1).write(3);
        disk.capacity = disk.usedBytes();
        assertThatThrownBy(() -> complete(OWNING, all.subList(1, 3))).isInstanceOf(DiskFullException.class);
        all.forEach(copy -> copy.intake.close());
        disk.capacity = Long.MAX_VALUE / 2;
        assertKept(disk.synced());

        complete(OWNING, List.of(open(1).get(0).begin().supply(10)));
        store.catalog().doChores();
        assertThat(rowFiles()).hasSize(2);
        assertKept(disk.synced());
    }

    /** A file that two copies took for their own would give one the rows of the other. */
    @Test
    void aCopyThatTheHostDropsAsTheNextBeginsGivesBackItsFileOnce() {
        for (int round = 0; round < 40; round++) {
            List<Copy> all = open(3);
            Copy early = all.get(0).begin().supply(1);
            Copy dropped = all.get(1).begin();
            Thread receiver = Thread.currentThread();
            Semaphore dropping = new Semaphore(0);
            disk.observer = (operation, file) -> {
                if (operation.equals("truncate") && Thread.currentThread() != receiver) {
                    disk.observer = (later, laterFile) -> {};
                    dropping.release();
                    while (receiver.getState() != Thread.State.WAITING) {
                        Thread.onSpinWait();
                    }
                }
            };
            CompletableFuture<Void> drop = CompletableFuture.runAsync(dropped.intake::close);
            while (!dropping.tryAcquire()) {
                Thread.onSpinWait();
            }
            Copy next = all.get(2).begin();
            drop.join();
            next.supply(1);
            early.change(200);
            complete(OWNING, List.of(early, next));
            assertKept(disk.synced());
            all.forEach(copy -> store.store().dropTable(copy.name));
            copies.clear();
            store.catalog().checkpoint();
        }
    }

    private List<Copy> open(int count) {
        List<Copy> opened = new ArrayList<>();
        while (opened.size() < count) {
            opened.add(new Copy("t" + (copies.size() + opened.size())));
        }
        copies.addAll(opened);
        store.store().sync();
        return opened;
    }

    private static void complete(PartitionState state, List<Copy> whole) {
        Intake.complete(
                whole.stream()
                        .map(copy -> new Intake.Whole(copy.intake, new Stand(Lineage.fresh(), 1)))
                        .toList(),
                state);
        whole.forEach(copy -> copy.durableState = state);
    }

    private void assertKept(FakeDisk kept) {
        try (FakeStore reopened = FakeStore.open(kept)) {
            copies.forEach(copy -> copy.assertIn(reopened, copy.durableState));
            reopened.store().verify();
        }
    }

    private List<Path> rowFiles() {
        return disk.files().keySet().stream()
                .filter(file -> file.getFileName().toString().contains("rows"))
                .toList();
    }

    /** A partition that is being received, and the rows that it should have. */
    private final class Copy {
        final String name;
        final Table<String, String> table;
        final Intake intake;
        final Map<String, String> rows = new TreeMap<>();
        final Map<String, String> hostRows = new TreeMap<>();
        PartitionState durableState = EVICTED;

        Copy(String name) {
            this.name = name;
            table = in(store);
            intake = Intake.open(
                    Objects.requireNonNull(store.catalog().catalog().find(name)).partition(0), Mode.REPLACE, scratch);
        }

        Table<String, String> in(FakeStore any) {
            return any.store()
                    .table(
                            name,
                            Codecs.STRING,
                            Codecs.STRING,
                            TableOptions.defaults().partitions(1));
        }

        Copy begin() {
            intake.begin(0);
            return keepHostRows();
        }

        Copy clear() {
            intake.clear(1);
            return keepHostRows();
        }

        Copy supply(int count) {
            intake.preload(supplied(count, "supplied"), 0, count, null);
            return this;
        }

        Copy change(int count) {
            intake.applyChanges(supplied(count, "changed"), 0, count, 1);
            return this;
        }

        Copy write(int count) {
            hostRows.putAll(rowsOf(count, "written"));
            table.putAll(hostRows);
            rows.putAll(hostRows);
            return this;
        }

        void assertIn(FakeStore reopened, PartitionState state) {
            assertThat(in(reopened).partition(0).state()).isEqualTo(state);
            if (state != EVICTED) {
                Map<String, String> found = new TreeMap<>();
                try (Cursor<String, String> scan = in(reopened).scan()) {
                    while (scan.next()) {
                        found.put(scan.key(), scan.value());
                    }
                }
                assertThat(found).isEqualTo(rows);
            }
        }

        private Copy keepHostRows() {
            rows.clear();
            rows.putAll(hostRows);
            return this;
        }

        private RowBuffer supplied(int count, String how) {
            RowBuffer buffer = new RowBuffer();
            Map<String, String> supplied = rowsOf(count, how);
            supplied.forEach((key, value) -> buffer.put(key.getBytes(UTF_8), value.getBytes(UTF_8)));
            supplied.keySet().removeAll(hostRows.keySet());
            rows.putAll(supplied);
            return buffer;
        }

        private Map<String, String> rowsOf(int count, String how) {
            Map<String, String> made = new TreeMap<>();
            for (int row = 0; row < count; row++) {
                made.put("key " + String.valueOf(100_000 + row).substring(1), name + how + "-".repeat(90));
            }
            return made;
        }
    }
}
