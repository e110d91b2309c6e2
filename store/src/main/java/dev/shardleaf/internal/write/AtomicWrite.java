package dev.shardleaf.internal.write;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts and removals, in any tables of a store, that take effect together or not at all: in memory, in the journal and for
 * hooks. It has an {@link ExclusiveLock} on every partition that it writes, and does all that can fail before it changes a row.
 *
 * <ol>
 *   <li>The caller's {@link Terms} are checked.
 *   <li>Rows are created, and new keys get their entries on {@link Probation}. If pages run out, all that is taken back.
 *   <li>The probation ends, and the other keys are changed, which needs no page. Snapshots and hooks hear of every key.
 *   <li>The journal gets all of it as one frame.
 * </ol>
 *
 * For one thread at a time.
 */
public final class AtomicWrite implements AutoCloseable {
    /** The most bytes of rows. A follower, the log and the writer each hold them on the heap. */
    public static final int MAX_BYTES = 256 << 20;

    /** What the caller has to say. All but the last are called while every partition is held. */
    public interface Terms {
        /** Throws if a partition must not take its share of the rows. It is called again if the write is repeated. */
        void check(LocalPartition partition, RowList rows, int from, int to);

        /** Returns whether a row is to be written, and not left out. */
        default boolean admits(LocalPartition partition, RowList rows, int row) {
            return true;
        }

        /** Says that the write has passed its checks, and is about to make room for itself. */
        default void makesRoom() {}

        /** Says that nothing can fail any more. No row has changed yet. */
        default void certain() {}

        /** Returns the position that the write has brought a partition to. */
        default long positionOf(LocalPartition partition) {
            return partition.position();
        }

        /** Says that the journal has a partition's share. What this records is part of the same frame. */
        default void recorded(LocalPartition partition) {}

        /** Says that the write has succeeded and let go, and is about to leave the write gate. */
        default void done() {}
    }

    private static final ScratchPool<AtomicWrite> POOL = new ScratchPool<>(AtomicWrite::new);
    private static final int KEPT_ROWS = 16 << 10;
    private static final int KEPT_TABLES = 8;
    private static final int MAX_ATTEMPTS_AT_BOUND = 8;
    private static final AtomicLong IDS = new AtomicLong();

    private final List<TableCommit> tables = new ArrayList<>();
    private final ArrayDeque<TableCommit> idle = new ArrayDeque<>();
    private final List<LocalPartition> held = new ArrayList<>();
    private int rowCount;

    private AtomicWrite() {}

    public static AtomicWrite borrow() {
        return POOL.borrow();
    }

    /** Adds all of one table's rows, in any order. Of a repeated key, the last counts. They must not change until the close. */
    public void add(RawTable table, RowBuffer rows) {
        table.checkOpen();
        table.checkCanPlaceKeys();
        if (rows.size() > 0) {
            TableCommit commit = idle.isEmpty() ? new TableCommit() : idle.pop();
            tables.add(commit);
            rowCount += rows.size();
            commit.sort(table, rows);
            for (int section = 0; section < commit.batch.sections(); section++) {
                held.add(commit.batch.partition(section));
            }
        }
    }

    /** Writes the rows. If this throws, none has been written. The caller has the journal acknowledge them. */
    public void run(Terms terms) {
        if (tables.isEmpty()) {
            return;
        }
        RawTable first = tables.get(0).batch.table();
        long journalBytes = 0;
        boolean onlyRemovals = true;
        for (TableCommit commit : tables) {
            journalBytes += commit.batch.journalBytes();
            onlyRemovals &= commit.batch.onlyRemoves();
        }
        first.journal().reserve(journalBytes, onlyRemovals);
        try {
            first.enterWrite();
            try {
                writeMakingRoom(terms, first);
                terms.done();
                for (TableCommit commit : tables) {
                    commit.batch.table().evictToBound();
                }
            } catch (Error e) {
                throw first.pool().stop(e);
            } finally {
                first.leaveWrite();
            }
        } finally {
            first.journal().unreserve(journalBytes);
        }
    }

    @Override
    public void close() {
        if (!held.isEmpty() && held.get(0).table().pool().isStopped()) {
            return; // The writers may have links and page ids left, which would do harm in another store.
        }
        tables.forEach(commit -> commit.batch.clear());
        held.clear();

        idle.addAll(tables);
        tables.clear();
        if (rowCount <= KEPT_ROWS && idle.size() <= KEPT_TABLES) {
            rowCount = 0;
            POOL.giveBack(this);
        }
    }

    public static void forgetScratch() {
        POOL.drain();
    }

    /**
     * Room cannot be made in partitions that are held. So room in the store is made between two attempts, and kept from other writers, and an evicting
     * table passes its bound until the commit has let go.
     */
    private void writeMakingRoom(Terms terms, RawTable first) {
        List<SortedBatch> batches = new ArrayList<>(tables.size());
        for (TableCommit commit : tables) {
            batches.add(commit.batch);
            if (commit.batch.partition(0).state()
                    == PartitionState.OWNING) { // A transfer's commit has no bound, and is no use of its keys.
                first.room().checkCanFitBound(commit.batch);
                commit.batch.table().prepareRanking(commit.batch.rows());
                commit.batch.table().noteWrites(commit.batch.rows(), true);
            }
        }
        if (first.history().snapshots().openCount() > 1) { // A transaction saves no version for itself.
            first.room().prepareForVersions(batches);
        }
        OutOfPagesException full = attempt(terms, null);
        if (full != null) {
            terms.makesRoom();
            attemptAgain(terms, batches, full);
        }
    }

    private void attemptAgain(Terms terms, List<SortedBatch> batches, OutOfPagesException firstFailure) {
        RawTable first = batches.get(0).table();
        PageOwner reserve = PageOwner.newReserve(first.pool());
        RoomRequest request = first.room().requestFor(batches, reserve);
        try {
            for (OutOfPagesException full = firstFailure; full != null; full = attempt(terms, reserve)) {
                RawTable bounded = tableAtBound(batches, full);
                if (bounded == null ? !first.room().makeRoom(request) : !freeSome(bounded, request)) {
                    throw (bounded == null ? first : bounded).full(full);
                }
            }
        } finally {
            reserve.stopGathering();
            reserve.returnSpares();
        }
    }

    private static @Nullable RawTable tableAtBound(List<SortedBatch> batches, OutOfPagesException full) {
        return batches.stream()
                .map(SortedBatch::table)
                .filter(table -> table.budget().hasCaused(full))
                .findAny()
                .orElse(null);
    }

    /** Removes expired rows and compacts for a table that does not evict, and returns whether another attempt is worthwhile. */
    private static boolean freeSome(RawTable table, RoomRequest request) {
        long left = table.budget().left();
        table.room().fitBound(table, Math.min(table.budget().limit(), Math.max(0, left) + request.wantedPages + 1));
        return table.budget().left() > left && ++request.asked <= MAX_ATTEMPTS_AT_BOUND;
    }

    /** Returns why pages ran out, if they did. Unless it returns null, nothing has changed and nothing is held. */
    private @Nullable OutOfPagesException attempt(Terms terms, @Nullable PageOwner reserve) {
        boolean certain = false;
        try (ExclusiveLock lock = ExclusiveLock.acquire(held)) {
            try {
                check(terms);
                held.forEach(partition -> partition.growInto(reserve, true));
                prepare(terms);
                certain = true;
                apply(terms);
                return null;
            } catch (OutOfPagesException e) {
                return e;
            } catch (Error e) {
                throw held.get(0).table().pool().stop(e);
            } finally {
                for (int i = 0; i < held.size(); i++) { // With no iterator, since the heap may be exhausted.
                    held.get(i).growInto(null, false);
                    held.get(i).endProbation(certain);
                }
            }
        }
    }

    private void check(Terms terms) {
        for (TableCommit commit : tables) {
            SortedBatch batch = commit.batch;
            batch.table().checkOpen();
            for (int section = 0; section < batch.sections(); section++) {
                terms.check(batch.partition(section), batch.rows(), batch.from(section), batch.to(section));
            }
        }
    }

    private void prepare(Terms terms) {
        int begun = 0;
        try {
            while (begun < tables.size()) {
                tables.get(begun++).prepare(terms);
            }
        } catch (Exception e) {

            tables.subList(0, begun).forEach(TableCommit::takeBack);
            throw e;
        }
    }

    private void apply(Terms terms) {
        RawTable first = held.get(0).table();
        terms.certain();
        tables.forEach(TableCommit::endProbation); // Before hooks and the journal, which may wait for a reader.
        long id = IDS.incrementAndGet();
        tellHooks(hook -> hook.commitBegins(id));
        tables.forEach(TableCommit::apply);
        first.journal().atomically(() -> {
            tables.forEach(commit -> commit.record(terms));
            first.pool().writeGate().checkNotFailed(); // A stop may have kept a part from being recorded.
        });
        tellHooks(ChangeHook::commitEnds);
    }

    private void tellHooks(Consumer<ChangeHook> news) {
        for (LocalPartition partition : held) {
            for (ChangeHook hook : partition.watchers.hooks()) {
                news.accept(hook);
            }
        }
    }
}
