package dev.shardleaf.internal.write;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Puts and removals, in any tables of a store, that take effect together or not at all: in memory, in the journal and for
 * hooks. It holds every partition that it writes exclusively, and does all that can fail before it changes a row.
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
    private static final AtomicLong IDS = new AtomicLong();

    /** The order of {@link PartitionGroup}. */
    private static final Comparator<TableCommit> LOCK_ORDER =
            Comparator.comparing(commit -> commit.table().name());

    private final List<TableCommit> tables = new ArrayList<>();
    private final ArrayDeque<TableCommit> idle = new ArrayDeque<>();
    private final List<LocalPartition> held = new ArrayList<>();
    private int rowCount;
    private long rowBytes;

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
            rowBytes += rows.bytes();
            commit.sort(table, rows);
        }
    }

    /** Writes the rows. If this throws, none has been written. The caller has the journal acknowledge them. */
    public void run(Terms terms) {
        if (tables.isEmpty()) {
            return;
        }
        tables.sort(LOCK_ORDER);
        RawTable first = tables.get(0).table();
        Journal journal = first.journal();
        long journalBytes = 0;
        boolean onlyRemovals = true;
        for (TableCommit commit : tables) {
            journalBytes += commit.journalBytes();
            onlyRemovals &= commit.onlyRemoves();
        }
        journal.reserve(journalBytes, onlyRemovals);
        try {
            first.enterWrite();
            try {
                tables.forEach(TableCommit::noteWrites);
                writeMakingRoom(terms, first);
                terms.done();
            } finally {
                first.leaveWrite();
            }
        } finally {
            journal.unreserve(journalBytes);
        }
    }

    @Override
    public void close() {
        tables.forEach(TableCommit::clear);
        idle.addAll(tables);
        tables.clear();
        if (rowCount <= KEPT_ROWS && idle.size() <= KEPT_TABLES) {
            rowCount = 0;
            rowBytes = 0;
            POOL.giveBack(this);
        }
    }

    public static void forgetScratch() {
        POOL.drain();
    }

    /** An allocation cannot make room in the partitions that are held, but between two attempts none is. */
    private void writeMakingRoom(Terms terms, RawTable first) {
        for (long rounds = 1; ; rounds *= 2) {
            try {
                attempt(terms, first.journal());
                return;
            } catch (OutOfPagesException e) {
                if (!makeRoom(first.pool(), rounds)) {
                    throw first.full(e);
                }
            }
        }
    }

    /** Returns whether there is more room than before. Each attempt asks for twice as much, so that there are few. */
    private boolean makeRoom(PagePool pool, long rounds) {
        int pages = (int) (rowBytes / pool.pageSize()) + 1;
        long made = 0;
        while (made < rounds && pool.makeRoom(pages)) {
            made++;
        }
        return made > 0 && rounds < pool.maxBytes() / pool.pageSize();
    }

    /** If this throws, nothing has changed and nothing is held, so it can be repeated. */
    private void attempt(Terms terms, Journal journal) {
        boolean certain = false;
        try {
            tables.forEach(commit -> commit.hold(held));
            held.forEach(partition -> partition.locks.takeOver());
            tables.forEach(commit -> commit.check(terms));
            prepare(terms);
            certain = true;
            apply(terms, journal);
        } finally {
            for (LocalPartition partition : held) {
                partition.endProbation(certain);
                partition.locks.letIn();
            }
            held.clear();
        }
    }

    private void prepare(Terms terms) {
        int begun = 0;
        try {
            while (begun < tables.size()) {
                tables.get(begun++).prepare(terms);
            }
        } catch (Throwable e) {
            tables.subList(0, begun).forEach(TableCommit::takeBack);
            throw e;
        }
    }

    private void apply(Terms terms, Journal journal) {
        try {
            terms.certain();
            tables.forEach(TableCommit::endProbation); // Before hooks and the journal, which may wait for a reader.
            long id = IDS.incrementAndGet();
            tellHooks(hook -> hook.commitBegins(id));
            tables.forEach(TableCommit::apply);
            journal.atomically(() -> tables.forEach(commit -> commit.record(terms)));
            tellHooks(ChangeHook::commitEnds);
        } catch (Throwable e) { // The JVM's heap ran out. Half a commit must go no further.
            for (LocalPartition partition : held) {
                partition.journal().missed(e);
                partition.watchers.loseAll(e);
            }
            throw e;
        }
    }

    private void tellHooks(Consumer<ChangeHook> news) {
        for (LocalPartition partition : held) {
            for (ChangeHook hook : partition.watchers.hooks()) {
                news.accept(hook);
            }
        }
    }
}
