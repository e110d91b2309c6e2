package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.Change;
import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Miss;
import dev.shardleaf.internal.partition.Moment;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.write.ChangeReporter;
import org.agrona.collections.MutableInteger;
import org.jspecify.annotations.Nullable;

/**
 * One partition's share of a load: its rows, and their <em>stage</em> of index entries, each on pages of its own. A subclass
 * keeps the stage in the form that suits its kind of index.
 *
 * <p>Many threads may {@link #stage} and {@link #presort} at once. The commit then holds the partition exclusively for {@link
 * #settle}, {@link #record}, {@link #apply}, and {@link #announce} or {@link #undo}. Each runs on one thread, not always the same.
 */
abstract class PartitionLoad {
    /** Pages to allow for the last, part-filled ones of the stage's queues, and the first of the index. */
    private static final int SPARE_PAGES = 3;

    /** Pages to allow for one split: a hash bucket is rewritten whole, and a leaf's split may go up to the root. */
    private static final int PAGES_PER_SPLIT = 16;

    /** Takes the link of the row that is replaced, or {@link Link#NONE}, and the link of the loaded row. */
    interface RowAction {
        void accept(long previousLink, long link);
    }

    final LocalPartition partition;
    final PageOwner stagePages;

    /** Holds the rows, until the partition adopts them. */
    final RowHeap heap;

    /** How many keys the load adds or replaces, once it is settled. */
    long changes;

    private final Repeats repeats;
    private final PageOwner rowPages;
    private final Moment now = new Moment();
    private boolean replacesRows;
    private boolean adopted;

    PartitionLoad(LocalPartition partition, Repeats repeats) {
        this.partition = partition;
        this.repeats = repeats;
        this.rowPages = new PageOwner(partition.table().pool());
        this.stagePages = new PageOwner(partition.table().pool());
        this.heap =
                new RowHeap(rowPages, partition.table().definition().options().fillFactor());
    }

    /** Adds entries for a range of a batch, whose rows are stored and have their links. */
    abstract void stage(InputBatch batch, int from, int to);

    /** Returns how many rows are staged, until the commit begins. */
    abstract long stagedRows();

    /** Returns the pages of the stage, until the commit begins. */
    abstract long stagedPages();

    /** Does some of the sorting that needs no lock on the partition, or returns false if none is left. */
    boolean presort(CommitScratch scratch) {
        return false;
    }

    /** Picks one row for each key, frees the others, looks the key up, and counts the {@link #changes}. It changes no partition. */
    abstract void settle(CommitScratch scratch);

    /** Visits the settled rows. After {@link #apply}, it may skip those of new keys unless the partition is watched. */
    abstract void forEachRow(CommitScratch scratch, RowAction action);

    /** Indexes the rows, whose pages the partition has adopted. */
    abstract void index(CommitScratch scratch);

    /** Takes back as much as was indexed, and frees the rows. It needs no page. */
    abstract void unindex(CommitScratch scratch);

    /**
     * Returns a bound on the pages that indexing needs, before the commit begins. Each row may split a page of the index, and
     * half-full index pages take up to twice the space of the staged entries.
     */
    final long mostPagesNeeded() {
        long[] pages = new long[PageHeader.KINDS];
        data().owner.addPagesByKind(pages);
        long indexPages = pages[PageHeader.NODE] + pages[PageHeader.BUCKET];
        return 2 * stagedPages() + SPARE_PAGES + Math.min(stagedRows() + PAGES_PER_SPLIT, indexPages);
    }

    /** Returns about how many pages the table will gain, before the commit begins. The stage has about what the index will. */
    final long likelyPages() {
        return rowPages() + Math.max(0, stagedPages() - 1);
    }

    final int rowPages() {
        return rowPages.pagesInUse();
    }

    final boolean mayHave(Miss miss) {
        return miss.partition == partition.number();
    }

    /** Lets the stage and the index grow into a reserve of pages, and past that have room made in other partitions. Null ends it. */
    final void growInto(@Nullable PageOwner reserve) {
        stagePages.setReserve(reserve);
        partition.growInto(reserve, reserve != null);
        data().owner.setMakesRoom(reserve != null);
    }

    /** Copies the rows to the journal, before the partition has adopted their pages. */
    final void record(LoadJournal journal, CommitScratch scratch) {
        if (changes > 0) {
            journal.write(partition, partition.position() + changes, out -> copyRows(out, scratch));
        }
    }

    final void apply(CommitScratch scratch) {
        data().heap.adopt(heap); // Before indexing: a reader checks that a link leads to a page of the partition.
        adopted = true;
        if (data().generation.isSeen()) { // Snapshots save what each key is about to lose.
            forEachRow(scratch, (previous, link) -> {
                scratch.row.clear();
                data().reader.read(link, scratch.row);
                data().generation.beforeChange(previous, scratch.row, 0);
            });
        }
        index(scratch);
    }

    final void undo(CommitScratch scratch) {
        if (adopted) {
            unindex(scratch);
        }
    }

    /** Tells the hooks of each change, and frees the row that it replaced. It never throws, since {@link #replaces} has read the clock. */
    final void announce(CommitScratch scratch) {
        partition.countWrite(changes);
        if (isWatched() || replacesRows) {
            var reporter = new ChangeReporter();
            forEachRow(scratch, (previous, link) -> {
                boolean expired = hasExpired(previous);
                reporter.saveBefore(partition, previous);
                reporter.report(partition, link, expired ? Change.Cause.EXPIRED : Change.Cause.REMOVED);
                if (previous != Link.NONE) {
                    partition.table().meters().add(Count.EXPIRATIONS, expired ? 1 : 0);
                    data().heap.remove(previous);
                }
            });
        }
    }

    /** Frees the stage, and the rows unless they were adopted. */
    final void release() {
        stagePages.releaseAll();
        rowPages.releaseAll();
    }

    /** Verifies the structures before the commit has begun, and returns their number of pages. */
    final long verify() {
        RowHeap.Census census = heap.verify();
        Damage.check(census.rows() == stagedRows(), "loaded rows that are not staged", census.rows() - stagedRows());
        rowPages.verify(census.pages());
        stagePages.verify(stagedPages());
        return census.pages() + stagedPages();
    }

    /** Returns whether a loaded row wins against another with the same key, and frees the loser. */
    public final boolean beats(long link, long ordinal, long rivalLink, long rivalOrdinal) {
        repeats.note(Math.min(ordinal, rivalOrdinal), Math.max(ordinal, rivalOrdinal), heap, link);
        boolean wins = repeats.rule == OnDuplicate.LAST ? ordinal >= rivalOrdinal : ordinal < rivalOrdinal;
        heap.remove(wins ? rivalLink : link);
        return wins;
    }

    /** Returns whether a loaded row is to replace the partition's, and frees it if not. */
    public final boolean replaces(long link, long ordinal, long storedLink) {
        if (hasExpired(storedLink) || repeats.rule == OnDuplicate.LAST) {
            replacesRows = true;
            return true;
        }
        repeats.note(Repeats.STORED, ordinal, heap, link);
        heap.remove(link);
        return false;
    }

    final PartitionData data() {
        return partition.holding().data();
    }

    final boolean isWatched() {
        return partition.watchers.hooks().length > 0;
    }

    /** Returns whether one of the partition's rows has expired. The clock is read once, so the answer stays the same. */
    private boolean hasExpired(long link) {
        return now.hasPassed(partition.table(), data().reader.deadline(link));
    }

    private void copyRows(LoadJournal.Rows out, CommitScratch scratch) {
        long[] links = scratch.links(CommitScratch.SLICE_BYTES / 64);
        var count = new MutableInteger();
        Runnable gather = () -> {
            for (int next = 0; next < count.get(); scratch.row.clear()) {
                next = scratch.gatherer.gather(
                        heap.reader(), links, next, count.get(), scratch.row, CommitScratch.SLICE_BYTES, null);
                out.add(scratch.row, 0, scratch.row.size());
            }
            count.set(0);
        };
        scratch.row.clear();
        forEachRow(scratch, (previous, link) -> {
            links[count.getAndIncrement()] = link;
            if (count.get() == links.length) {
                gather.run();
            }
        });
        gather.run();
    }
}
