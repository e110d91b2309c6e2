package dev.shardleaf.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Range;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Snapshot;
import dev.shardleaf.SnapshotTooOldException;
import dev.shardleaf.StorageException;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.Transaction;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.page.Reservation;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.SortedBatch;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One operation on a new store, with one step failing. The model is the table's rows before the operation and after it. */
public final class CutShortTrial implements Callable<Boolean> {
    enum Kind {
        PUT,
        PUT_ALL,
        PUT_ALL_UNDER_SNAPSHOT,
        PUT_ALL_WITH_LISTENER,
        REMOVE,
        REMOVE_ALL,
        INVOKE,
        INVOKE_ALL,
        COMMIT,
        COMMIT_UNDER_SNAPSHOT,
        REMOVE_RANGE,
        CLEAR,
        CLEAR_UNDER_SNAPSHOT,
        EXPIRY,
        EVICTION,
        SNAPSHOT_OPEN,
        SNAPSHOT_CLOSE,
        BULK_LOAD,
        SUPPLY
    }

    private static final int PAGE_BYTES = 512;
    private static final int ROWS = 60;
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Store BYSTANDER = new TestClock().openWithoutThread(32 * PAGE_BYTES, PAGE_BYTES);

    private final Kind kind;
    private final IndexKind index;
    private final int step;
    private final boolean staysFull;
    private final @Nullable FakeDisk disk;
    private final TestClock clock = new TestClock();
    private final Store store;
    private final Table<Long, String> table;
    private final RawTable raw;

    private final Map<Long, String> before = new HashMap<>();
    private final Map<Long, String> after = new HashMap<>();
    /** What the operation leaves open. It is closed once there is heap again. */
    private final List<Runnable> closers = new ArrayList<>();
    /** What else must hold, unless the store has stopped. */
    private Runnable extraCheck = () -> {};

    private boolean isAtomic;
    private boolean isAcknowledged;

    public CutShortTrial(String kind, String index, boolean durable, int step, boolean staysFull) {
        this.kind = Kind.valueOf(kind);
        this.index = IndexKind.valueOf(index);
        this.step = step;
        this.staysFull = staysFull;
        disk = durable ? new FakeDisk() : null;
        store = open(disk);
        table = tableOf(store);
        raw = Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
    }

    /** Returns whether the operation has as many steps. */
    @Override
    public Boolean call() throws InterruptedException {
        Runnable operation = prepare();
        // Repeats reach the second partition and the middle of loops. To save time, one setting has them.
        FailingHeap.failAt(
                step, staysFull, Boolean.getBoolean("shardleaf.long") || (index == IndexKind.TREE && disk != null));
        long start = System.nanoTime();
        Throwable thrown = catchThrowable(operation::run);
        OutOfMemoryError error = FailingHeap.mend();
        if (System.nanoTime() - start > PATIENCE.toNanos()) { // As when it waits for its own latch, until it gives up.
            throw failure(new TimeoutException("The operation took too long."), error);
        }
        isAcknowledged = thrown == null;
        Throwable spread = raw.pool().isStopped() ? catchThrowable(CutShortTrial::useBystander) : null;
        if (spread != null) {
            throw failure(spread, error);
        }

        var checks = new FutureTask<>(() -> check(thrown, error), true);
        Thread other = new Thread(checks); // This one would pass any reentrant lock that it has left held.
        other.setDaemon(true);
        other.start();
        try {
            checks.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw failure(Objects.requireNonNull(e.getCause()), error);
        } catch (TimeoutException e) {
            e.setStackTrace(other.getStackTrace());
            throw failure(e, error);
        }
        return error != null;
    }

    /** Stores share pooled working objects, which this thread now gets back. */
    private static void useBystander() {
        Table<Long, String> other = BYSTANDER.table("t", Codecs.LONG, Codecs.STRING);
        other.putAll(rows(0, 3, 1));
        BYSTANDER.transact(transaction -> transaction.putAll(other, rows(2, 5, 2)));
        assertThat(other.removeRange(Range.all())).isEqualTo(5);
        BYSTANDER.verify();
    }

    private Runnable prepare() {
        write(rows(0, ROWS, 1));
        return switch (kind) {
            case PUT -> {
                after.put(7L, "long".repeat(PAGE_BYTES));
                yield () -> table.put(7L, "long".repeat(PAGE_BYTES));
            }
            case PUT_ALL -> putAll();
            case PUT_ALL_UNDER_SNAPSHOT -> underSnapshot(putAll());
            case PUT_ALL_WITH_LISTENER -> withListener(putAll());
            case REMOVE -> {
                after.remove(7L);
                yield () -> table.remove(7L);
            }
            case REMOVE_ALL -> {
                Set<Long> keys = rows(5, ROWS, 0).keySet();
                after.keySet().removeAll(keys);
                yield () -> table.removeAll(keys);
            }
            case INVOKE -> {
                after.put(7L, update(7L, before.get(7L)));
                yield () -> table.invoke(7L, CutShortTrial::update);
            }
            case INVOKE_ALL -> {
                List<Long> keys = List.copyOf(newRows().keySet());
                keys.forEach(key -> after.compute(key, CutShortTrial::update));
                yield () -> table.invokeAll(keys, CutShortTrial::update);
            }
            case COMMIT -> commit();
            case COMMIT_UNDER_SNAPSHOT -> underSnapshot(commit());
            case REMOVE_RANGE -> {
                boolean isTree = index != IndexKind.HASH; // A hash table's only range is all of it.
                after.keySet().removeIf(key -> !isTree || key >= 5);
                yield () -> table.removeRange(isTree ? Range.between(5L, 1_000L) : Range.all());
            }
            case CLEAR -> clear();
            case CLEAR_UNDER_SNAPSHOT -> underSnapshot(clear());
            case EXPIRY -> {
                rows(ROWS, ROWS + 20, 2).forEach((key, value) -> table.put(key, value, Duration.ofSeconds(1)));
                clock.advance(Duration.ofMinutes(1));
                yield store::removeExpired;
            }
            case EVICTION -> {
                for (long key = ROWS; table.size() == key; key += 20) {
                    write(rows(key, key + 20, 1));
                }
                after.putAll(rows(-20, 0, 2));
                yield () -> table.putAll(rows(-20, 0, 2));
            }
            case SNAPSHOT_OPEN -> () -> closers.add(store.snapshot()::close);
            case SNAPSHOT_CLOSE -> {
                Snapshot older = store.snapshot();
                write(rows(0, ROWS, 2));
                Snapshot newer = store.snapshot();
                write(rows(0, ROWS, 3));
                closers.addAll(List.of(older::close, newer::close));
                yield () -> {
                    newer.close();
                    older.close();
                };
            }
            case BULK_LOAD -> bulkLoad();
            case SUPPLY -> supply();
        };
    }

    private Runnable putAll() {
        after.putAll(newRows());
        return () -> table.putAll(newRows());
    }

    private Runnable clear() {
        after.clear();
        return table::clear;
    }

    private Runnable commit() {
        isAtomic = true;
        Transaction transaction = store.begin();
        closers.add(transaction::close);
        transaction.putAll(table, newRows());
        transaction.remove(table, 7L);
        after.putAll(newRows());
        after.remove(7L);
        return transaction::commit;
    }

    private Runnable bulkLoad() {
        BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST);
        closers.add(load::close);
        try (BulkLoad.Writer<Long, String> writer = load.writer()) {
            newRows().forEach(writer::put);
        }
        after.putAll(newRows());
        return () -> load.commit(1);
    }

    /** Replaces partition 0 with one supply batch. */
    private Runnable supply() {
        isAtomic = true;
        after.keySet().removeIf(key -> table.partitionOf(key) == 0);
        RowBuffer supplied = new RowBuffer();
        newRows().forEach((key, value) -> {
            if (table.partitionOf(key) == 0) {
                after.put(key, value);
                supplied.put(Codecs.LONG.toBytes(key), Codecs.STRING.toBytes(value));
            }
        });
        SortedBatch batch = new SortedBatch();
        batch.sort(raw, supplied);
        var tables = List.of(Objects.requireNonNull(new TransferStore(store).find("t")));
        IntakeGroup group = IntakeGroup.open(tables, BitSet.valueOf(new long[] {1}), Mode.REPLACE, new Intake.Scratch())
                .get(0);
        closers.add(group::close);
        return () -> {
            group.intake(0).begin(supplied.size());
            group.intake(0).preload(batch.rows(), 0, supplied.size(), null);
            Intake.complete(
                    List.of(new Intake.Whole(group.intake(0), new Stand(Lineage.fresh(), 1))), PartitionState.OWNING);
        };
    }

    private Runnable underSnapshot(Runnable operation) {
        Snapshot snapshot = store.snapshot();
        closers.add(snapshot::close);
        extraCheck = () -> {
            try {
                assertThat(rowsOf(snapshot.scan(table))).isEqualTo(before);
            } catch (SnapshotTooOldException e) {
                assertThat(FailingHeap.mend()).as("why the snapshot is lost").isNotNull();
            }
        };
        return operation;
    }

    private Runnable withListener(Runnable operation) {
        Map<Long, String> heard = new ConcurrentHashMap<>(before);
        Subscription subscription = table.listen(change -> heard.compute(change.key(), (key, old) -> change.value()));
        closers.add(subscription::close);
        extraCheck = () -> {
            try {
                subscription.flush();
                assertThat(heard).isEqualTo(rowsOf(table.scan()));
            } catch (ShardleafException e) {
                assertThat(e).hasMessageContaining("has missed changes");
            }
        };
        return operation;
    }

    private void check(@Nullable Throwable thrown, @Nullable OutOfMemoryError error) {
        if (thrown != null && (error == null || !(rootOf(thrown) instanceof OutOfMemoryError))) {
            throw new AssertionError("The operation failed for another reason.", thrown);
        }
        checkNothingIsHeld();
        Map<Long, String> inMemory = null;
        if (catchThrowable(table::size) == null) {
            inMemory = checkRight();
        } else {
            checkStopped(Objects.requireNonNull(error));
        }
        store.close();
        if (disk != null) {
            try (Store reopened = open(disk.afterPowerCut(new SplittableRandom(step)))) {
                Map<Long, String> rows = rowsOf(tableOf(reopened).scan());
                if (inMemory != null) {
                    assertThat(rows).as("the reopened rows").isEqualTo(inMemory);
                } else {
                    checkAgainstModel(rows);
                }
                reopened.verify();
            }
        }
    }

    /** A thread that was inside the store already would wait for these, and {@code close()} for that thread. */
    private void checkNothingIsHeld() {
        PagePool pool = raw.pool();
        for (int pageId = 1; pageId <= pool.highestTakenId(); pageId++) {
            long page = pool.address(pageId);
            if (Latch.heldVersion(page) % 2 != 0 || !Reservation.tryAcquire(page)) {
                throw new AssertionError("Page %d of kind %d is held.".formatted(pageId, PageHeader.kind(page)));
            }
            Reservation.release(page);
        }
        for (LocalPartition partition : raw.usedPartitions()) {
            assertThat(partition.locks.turnHolder()).as("who has the turn").isNull();
            assertThat(partition.holding().data().shapeLock.isLocked())
                    .as("the shape lock")
                    .isFalse();
            assertThat(partition.probation.isOn()).as("the probation").isFalse();
            assertThat(partition.locks.fences()).as("fences").isZero();
        }
    }

    /** Returns the rows, after one more write to each partition. */
    private Map<Long, String> checkRight() {
        extraCheck.run();
        closers.forEach(Runnable::run);
        checkAgainstModel(rowsOf(table.scan()));
        store.transact(transaction -> transaction.putAll(table, rows(0, 6, 4)));
        table.putAll(rows(6, 12, 4));
        store.removeExpired();
        Map<Long, String> rows = rowsOf(table.scan());
        assertThat(table.size()).isEqualTo(rows.size());
        assertThat(LocalStore.catalogOf(store).snapshots().openCount())
                .as("open snapshots")
                .isZero();
        store.verify();
        return rows;
    }

    private void checkStopped(OutOfMemoryError cause) {
        List<Runnable> calls = List.of(
                () -> table.get(1L),
                () -> table.put(1L, ""),
                table::clear,
                store::begin,
                store::snapshot,
                store::verify);
        for (Runnable call : calls) {
            Throwable refusal = catchThrowable(call::run);
            assertThat(refusal).isInstanceOfAny(IllegalStateException.class, StorageException.class);
            // A full heap may fail the undoing of a first error that was harmless.
            assertThat(rootOf(refusal))
                    .matches(root -> staysFull ? root instanceof OutOfMemoryError : root.equals(cause));
        }
        closers.forEach(Runnable::run);
    }

    private void checkAgainstModel(Map<Long, String> rows) {
        if (isAtomic && !rows.equals(before)) {
            assertThat(rows).as("all of the write, or none").isEqualTo(after);
        }
        Set<Long> keys = new HashSet<>(rows.keySet());
        keys.addAll(after.keySet());
        for (Long key : keys) {
            String value = rows.get(key);
            boolean isRight = Objects.equals(value, after.get(key))
                    || (!isAcknowledged && Objects.equals(value, before.get(key)))
                    || (kind == Kind.EVICTION && value == null);
            if (!isRight) {
                throw new AssertionError("Key %d has %s, not %s.".formatted(key, value, after.get(key)));
            }
        }
    }

    private AssertionError failure(Throwable cause, @Nullable OutOfMemoryError error) {
        var failure = new AssertionError(
                "%s, %s, durable: %s, step %d, heap stays full: %s"
                        .formatted(kind, index, disk != null, step, staysFull),
                cause);
        if (error != null) {
            failure.addSuppressed(error);
        }
        return failure;
    }

    private Store open(@Nullable FakeDisk on) {
        long maxBytes = (kind == Kind.EVICTION ? 48L : 256L) * PAGE_BYTES;
        Store opened = on == null
                ? clock.openWithoutThread(maxBytes, PAGE_BYTES)
                : clock.adopt(FakeStore.open(on, Durability.SYNCED, maxBytes, PAGE_BYTES)
                        .store());
        LocalStore.catalogOf(opened).startEvicting();
        return opened;
    }

    private Table<Long, String> tableOf(Store opened) {
        TableOptions options =
                TableOptions.defaults().partitions(2).index(index).evictWhenFull(kind == Kind.EVICTION);
        return opened.table("t", Codecs.LONG, Codecs.STRING, options);
    }

    private void write(Map<Long, String> rows) {
        table.putAll(rows);
        before.putAll(rows);
        after.putAll(rows);
    }

    /** Some replace a row of their length, some a shorter or a longer one, and enough are new to split index pages. */
    private static Map<Long, String> newRows() {
        return rows(ROWS / 2, 2 * ROWS, 2);
    }

    private static Map<Long, String> rows(long from, long to, int version) {
        Map<Long, String> rows = new HashMap<>();
        for (long key = from; key < to; key++) {
            rows.put(key, key + String.valueOf(version).repeat(1 + 20 * Math.floorMod(key * version, 3)));
        }
        return rows;
    }

    private static @Nullable String update(Long key, @Nullable String value) {
        return key % 5 == 0 ? null : value + " and more";
    }

    private static Map<Long, String> rowsOf(Cursor<Long, String> scan) {
        Map<Long, String> rows = new HashMap<>();
        try (scan) {
            while (scan.next()) {
                rows.put(scan.key(), scan.value());
            }
        }
        return rows;
    }

    private static Throwable rootOf(Throwable thrown) {
        Throwable cause = thrown.getCause();
        return cause == null ? thrown : rootOf(cause);
    }
}
