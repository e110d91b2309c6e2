package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.threads.Crew;
import java.util.ArrayList;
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

    /** Pages to allow each partition: the last, part-filled ones of its stage's queues, and the first of its index. */
    private static final int PAGES_PER_SHARE = 3;

    /** Pages to allow for one split: a hash bucket is rewritten whole, and a leaf's split may go up to the root. */
    private static final int PAGES_PER_SPLIT = 16;

    private final RawTable table;
    private final List<PartitionLoad> shares;
    private final int threads;
    private final Repeats repeats;
    private final List<Delivery> deliveries = new ArrayList<>();

    /** The shares must be in the order of their partitions, which is the lock order. */
    LoadCommit(RawTable table, OnDuplicate onDuplicate, List<PartitionLoad> shares, int maxThreads) {
        this.table = table;
        this.shares = shares;
        this.repeats = new Repeats(onDuplicate);
        long rows = shares.stream().mapToLong(share -> share.stage().size()).sum();
        this.threads = (int) Math.min(maxThreads, 1 + rows / MIN_ROWS_PER_THREAD);
    }

    /** Returns how many keys changed. */
    long run() {
        long[] stagedRows =
                shares.stream().mapToLong(share -> share.stage().size()).toArray();
        long stagedPages =
                shares.stream().mapToLong(share -> share.stage().pageCount()).sum();
        presort();
        PageOwner reserve = new PageOwner(table.pool());
        List<LocalPartition> partitions =
                shares.stream().map(PartitionLoad::partition).toList();
        List<HeldPartition> held = partitions.stream().map(HeldPartition::new).toList();
        try {
            if (table.evicts()) { // Once the partitions are held, none of their rows can go.
                table.room()
                        .makeRoom(new RoomRequest(reserve).pages(1, mostPagesNeeded(held, stagedRows, stagedPages)));
            }
            ExclusiveLock.runInsideGate(partitions, () -> enterHolding(held, reserve));
            return deliveries.stream().mapToLong(Delivery::changes).sum();
        } finally {
            reserve.stopGathering();
            reserve.returnSpares();
            table.pool().deadlines().unparkAll(); // The pages that were adopted had no partition before.
        }
    }

    private void enterHolding(List<HeldPartition> held, PageOwner reserve) {
        table.checkOpen();
        for (int i = 0; i < shares.size(); i++) {
            shares.get(i).partition().checkOwning("bulk loaded");
            shares.get(i).setReserve(reserve);
            deliveries.add(new Delivery(shares.get(i), held.get(i)));
        }
        try {
            held.forEach(partition -> partition.growInto(reserve));
            forEach((delivery, scratch) -> delivery.settle(repeats, scratch));
            repeats.throwIfAny(table.name());
            enterRows();
            forEach(Delivery::announce);
        } finally {
            held.forEach(partition -> partition.growInto(null));
        }
    }

    /**
     * Returns a bound on the pages that indexing needs. Each row may split a page of an index, and half-full index
     * pages take up to twice the space of the staged entries.
     */
    private static long mostPagesNeeded(List<HeldPartition> held, long[] stagedRows, long stagedPages) {
        long pages = 2 * stagedPages;
        for (int i = 0; i < held.size(); i++) {
            pages += PAGES_PER_SHARE
                    + Math.min(stagedRows[i] + PAGES_PER_SPLIT, held.get(i).indexPages());
        }
        return pages;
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
                i += shares.get((int) ((first + i) % shares.size())).stage().presort(scratch) ? 0 : 1;
            }
        });
    }

    /** The last step that can fail. Any exception in here leaves the table as it was. */
    private void enterRows() {
        try (LoadJournal journal = table.tableJournal().beginLoad()) {
            forEach((delivery, scratch) -> delivery.record(journal, scratch));
            forEach(Delivery::apply);
            journal.commit();
        } catch (Exception e) {
            forEach(Delivery::undo);
            throw e;
        }
    }

    private void forEach(BiConsumer<Delivery, CommitScratch> step) {
        Crew.forEach(threads, deliveries, () -> {
            var scratch = new CommitScratch();
            return delivery -> step.accept(delivery, scratch);
        });
    }
}
