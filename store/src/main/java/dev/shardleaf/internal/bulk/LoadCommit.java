package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.threads.Crew;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/**
 * Commits a bulk load. Each step runs over all partitions, on several threads, before the next begins. The caller is
 * inside the write gate.
 */
final class LoadCommit {
    /** Below this, starting a thread costs more than it saves. */
    private static final int MIN_ROWS_PER_THREAD = 4 << 10;

    private final RawTable table;
    private final List<PartitionLoad> shares;
    private final int threads;
    private final Repeats repeats;

    /** The shares must be in the order of their partitions, which is the lock order. */
    LoadCommit(RawTable table, Repeats repeats, List<PartitionLoad> shares, int maxThreads) {
        this.table = table;
        this.shares = shares;
        this.repeats = repeats;
        long rows = shares.stream().mapToLong(PartitionLoad::stagedRows).sum();
        this.threads = (int) Math.min(maxThreads, 1 + rows / MIN_ROWS_PER_THREAD);
    }

    /** Returns how many keys changed. */
    long run() {
        long pages = shares.stream().mapToLong(PartitionLoad::mostPagesNeeded).sum();
        checkCanFitBound(table, shares);
        table.room().fitBound(table, likelyPages(shares)); // Beforehand, since loaded rows would be the first to go.
        presort();
        PageOwner reserve = PageOwner.newReserve(table.pool());
        try {

            if (table.evicts()) { // Once the partitions are held, none of their rows can go.
                table.room().makeRoom(new RoomRequest(reserve).pages(1, pages));
            }
            ExclusiveLock.runInsideGate(
                    shares.stream().map(share -> share.partition).toList(), () -> enterHolding(reserve));
            table.evictToBound();
            return shares.stream().mapToLong(share -> share.changes).sum();
        } finally {
            reserve.stopGathering();
            reserve.returnSpares();
            table.pool().deadlines().unparkAll(); // The pages that were adopted had no partition before.
        }
    }

    /** Throws if the load by itself is more than the table's bound. */
    static void checkCanFitBound(RawTable table, List<PartitionLoad> shares) {
        if (table.budget().isLimited() && likelyPages(shares) > table.budget().limit()) {
            throw table.budget().full();
        }
    }

    private static long likelyPages(List<PartitionLoad> shares) {
        return shares.stream().mapToLong(PartitionLoad::likelyPages).sum();
    }

    private void enterHolding(PageOwner reserve) {
        table.checkOpen();
        shares.forEach(share -> share.partition.checkOwning("bulk loaded"));
        try {
            shares.forEach(share -> share.growInto(reserve));
            forEach(PartitionLoad::settle);
            repeats.throwIfAny(table.name());
            if (!table.evicts()
                    && shares.stream().mapToLong(PartitionLoad::rowPages).sum()
                            > Math.max(0, table.budget().left())) {
                throw table.budget().full();
            }
            shares.forEach(share -> table.misses().overtakeIf(share::mayHave));
            enterRows();
            forEach(PartitionLoad::announce);
            shares.forEach(share -> share.partition.countWrite(0)); // The crew has written for this thread.
        } finally {
            shares.forEach(share -> share.growInto(null));
        }
    }

    /**
     * Each thread starts with a different partition and then helps with the others, so one large partition keeps all
     * busy.
     */
    private void presort() {
        var crew = new Crew();
        var started = new AtomicLong();
        crew.run(threads, () -> {
            var scratch = new CommitScratch();
            long first = started.getAndIncrement() * shares.size() / threads;
            for (int i = 0; i < shares.size() && !crew.hasFailed(); ) {
                i += shares.get((int) ((first + i) % shares.size())).presort(scratch) ? 0 : 1;
            }
        });
    }

    /** The last step that can fail. Any exception in here leaves the table as it was. */
    private void enterRows() {
        try (LoadJournal journal = table.tableJournal().beginLoad()) {
            forEach((share, scratch) -> share.record(journal, scratch));
            forEach(PartitionLoad::apply);
            journal.commit();
        } catch (Exception e) {
            forEach(PartitionLoad::undo);
            throw e;
        }
    }

    private void forEach(BiConsumer<PartitionLoad, CommitScratch> step) {
        Crew.forEach(threads, shares, () -> {
            var scratch = new CommitScratch();
            return share -> step.accept(share, scratch);
        });
    }
}
