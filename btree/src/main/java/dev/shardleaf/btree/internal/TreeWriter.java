package dev.shardleaf.btree.internal;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.Reservation;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import org.jspecify.annotations.Nullable;

/**
 * Puts and removes keys. It takes sorted keys a run at a time, a run being those that one leaf covers: one
 * descent, one reservation and one latch for each. A single key is a run of one, and a run past the end of the tree
 * is built into full nodes from the bottom up.
 */
public final class TreeWriter {
    /** Bounds the scratch, and how long a leaf stays reserved. */
    static final int MAX_RUN_ROWS = 4096;

    /** From here on, rewriting a leaf is cheaper than shifting its entries for each insert. */
    private static final int MAX_INSERTS_IN_PLACE = 48;

    /** Splits among this many leaves at an edge of the tree come from keys that are nearly in order. */
    private static final int EDGE_LEAVES = 32;

    private final Descent path = new Descent();
    private final NodeEntries entries = new NodeEntries();
    private final Splitter splitter = new Splitter();
    private final Merger merger = new Merger();
    private final LeafRun run = new LeafRun();
    private final Trend trend = new Trend();
    private @Nullable Packer packer;
    private boolean packingIsDue;

    /** Decides and applies each key of a range, which must be strictly ascending and within the key limit. */
    public void update(Tree tree, RowList keys, int from, int to, EntryUpdater updater) {
        update(tree, keys, from, to, updater, null);
    }

    /** The same, with probes of the first rows, if any, whose leaves then need no second descent. */
    public void update(Tree tree, RowList keys, int from, int to, EntryUpdater updater, @Nullable TreeProbes probes) {
        for (int row = from; row < to; ) {
            packingIsDue = false;
            row = updateRun(tree, keys, row, Math.min(to, row + MAX_RUN_ROWS), updater, probes);
            if (packingIsDue) {
                pack(tree, keys, row - 1);
            }
        }
    }

    /** Like {@link #update}, under the shape lock, and so only in the leaves that no one has reserved. */
    void updateIdleLeaves(Tree tree, RowList keys, int from, int to, EntryUpdater updater, TreeProbes probes) {
        for (int row = from; row < to; ) {
            int probedRows = probes.toLeafOfRun(row, path);
            if (probedRows > 0 && path.tryReserve(tree)) {
                row = updateReserved(tree, keys, row, row + probedRows, updater, true, probes);
            } else if (path.toLeaf(tree, keys.array(), keys.keyOffset(row), keys.keyLength(row))) {
                row = path.tryReserve(tree) ? updateReserved(tree, keys, row, to, updater, true, null) : row + 1;
            } else {
                return;
            }
        }
    }

    private void pack(Tree tree, RowList keys, int row) {
        if (packer == null) {
            packer = new Packer();
        }
        packer.pack(tree, path, keys.array(), keys.keyOffset(row), keys.keyLength(row));
    }

    private int updateRun(
            Tree tree, RowList keys, int from, int to, EntryUpdater updater, @Nullable TreeProbes probes) {
        int probedRows = probes == null ? 0 : probes.toLeafOfRun(from, path);
        if (probedRows > 0 && path.reserve(tree)) {
            return updateReserved(tree, keys, from, Math.min(to, from + probedRows), updater, true, probes);
        }
        boolean inLeaf = reserve(tree, keys.array(), keys.keyOffset(from), keys.keyLength(from));
        return updateReserved(tree, keys, from, to, updater, inLeaf, null);
    }

    /**
     * Updates the run that starts at {@code from}, lets go of what was reserved for it, and returns where it ended. Probes are
     * given if all the rows have lanes that reached the leaf. It locates the keys, has them decided, applies that and settles it.
     *
     * <p>This and {@link #rebuild} are too long for HotSpot to inline, on purpose: see "A fresh JVM" in the design.
     */
    private int updateReserved(
            Tree tree,
            RowList keys,
            int from,
            int to,
            EntryUpdater updater,
            boolean inLeaf,
            @Nullable TreeProbes probes) {
        run.start(from);
        long leaf = inLeaf ? path.leaf() : 0;
        try {
            int end = inLeaf && probes == null && to - from > 1 ? endOfRun(tree, keys, from, to) : to;
            int count = inLeaf ? NodePage.count(leaf, tree.pageBytes) : 0;
            run.makeRoom(end - from);
            int row = from;
            for (int slot = inLeaf ? 0 : ~count; row < end && slot != ~count; row++) {
                slot = probes != null && probes.knowsSlot(row)
                        ? probes.slot(row)
                        : path.searchLeaf(
                                tree,
                                keys.array(),
                                keys.keyOffset(row),
                                keys.keyLength(row),
                                end - from == 1 ? updater : null);
                run.locate(row - from, slot >= 0 ? slot : ~slot, slot >= 0 ? NodePage.value(leaf, slot) : Link.NONE);
            }
            if (row < end) { // These follow a key that is past the leaf's last.
                run.locateAbsent(row - from, end - from, count);
            }
            try {
                if (end - from == 1 || run.slot(0) < count || !run.decideInserts(end - from, updater)) {
                    run.decide(end - from, updater);
                }
            } catch (Throwable e) {
                applyDespite(e, tree, inLeaf, keys, updater);
                throw e;
            }
            apply(tree, inLeaf, keys);
            return from + run.size();
        } catch (OutOfPagesException e) {
            updater.outOfPages();
            throw e;
        } finally {
            if (inLeaf) {
                Reservation.release(leaf);
            } else {
                tree.shapeLock.unlock();
            }
            run.settle(tree, updater);
        }
    }

    /** Reserves the key's leaf and returns true, or takes the shape lock of an empty tree and returns false. */
    @SuppressWarnings("LockNotBeforeTry")
    private boolean reserve(Tree tree, byte[] key, int offset, int length) {
        while (!path.reserveLeaf(tree, key, offset, length)) {
            tree.shapeLock.lock();
            if (tree.isEmpty()) {
                return false;
            }
            tree.shapeLock.unlock();
        }
        return true;
    }

    private int endOfRun(Tree tree, RowList keys, int from, int to) {
        int boundLength = path.copyBound(tree, true);
        if (boundLength < 0) {
            return boundLength == Descent.UNBOUNDED ? to : from + 1;
        }
        int end = from + 1;
        while (end < to && keys.compareKey(end, path.bound(), 0, boundLength) < 0) {
            end++;
        }
        return end;
    }

    private void apply(Tree tree, boolean inLeaf, RowList keys) {
        if (run.changesNothing()) {
            run.markAllApplied();
            return;
        }
        long leaf = inLeaf ? path.leaf() : 0;
        trend.observe(run, leaf, inLeaf ? NodePage.count(leaf, tree.pageBytes) : 0);
        int shift = inLeaf && isCheapInPlace(tree) ? applyInPlace(tree, keys) : 0;
        boolean leafStands = inLeaf;
        try {
            if (!run.isAllApplied()) {
                leafStands = rebuild(tree, inLeaf, keys, shift);
            }
            if (leafStands && run.inserts() > 0) {
                trend.record(tree, leaf);
            }
        } finally { // Removals may have emptied the leaf, even if a later insert failed.
            if (leafStands && run.removals() > 0) {
                int first = run.row(0);
                merger.shrinkIfUnderfull(tree, path, keys.array(), keys.keyOffset(first), keys.keyLength(first));
            }
        }
    }

    /** Returns whether shifting entries beats rewriting the leaf. Keys past its end shift nothing, so it does if they fit. */
    private boolean isCheapInPlace(Tree tree) {
        int count = NodePage.count(path.leaf(), tree.pageBytes);
        return run.inserts() <= MAX_INSERTS_IN_PLACE
                || (run.slot(0) == count && count + run.inserts() <= tree.maxKeysPerNode);
    }

    /** Applies the rows that were decided before {@code failure}, which is the one that the caller must see. */
    private void applyDespite(Throwable failure, Tree tree, boolean inLeaf, RowList keys, EntryUpdater updater) {
        try {
            apply(tree, inLeaf, keys);
        } catch (OutOfPagesException e) {
            updater.outOfPages();
            failure.addSuppressed(e);
        }
    }

    /** Applies changes until an insert does not fit. Returns how far that has moved the slots of the rest. */
    private int applyInPlace(Tree tree, RowList keys) {
        long leaf = path.leaf();
        int shift = 0;
        Latch.lock(leaf);
        try {
            for (int i = 0; i < run.size(); run.markApplied(++i)) {
                int slot = run.slot(i) + shift;
                if (run.isInsert(i)) {
                    if (!tryInsert(tree, leaf, slot, keys, run.row(i), run.decided(i))) {
                        break;
                    }
                    shift++;
                } else if (run.isRemoval(i)) {
                    NodePage.remove(leaf, tree.pageBytes, slot, slot + 1);
                    shift--;
                } else if (run.decided(i) != run.previous(i)) {
                    NodePage.setValue(leaf, slot, run.decided(i));
                }
            }
        } finally {
            Latch.unlock(leaf);
        }
        return shift;
    }

    private static boolean tryInsert(Tree tree, long leaf, int slot, RowList keys, int row, long link) {
        int pageBytes = tree.pageBytes;
        int offset = keys.keyOffset(row);
        int length = keys.keyLength(row);
        int prefixLength = NodePage.prefixLength(leaf, pageBytes);
        boolean fits = NodePage.count(leaf, pageBytes) < tree.maxKeysPerNode
                && NodePage.entryBytes(length - prefixLength) <= NodePage.gapBytes(leaf, pageBytes)
                && NodeSearch.hasPrefix(leaf, pageBytes, keys.array(), offset, length);
        if (fits) {
            NodePage.insert(leaf, pageBytes, slot, keys.array(), offset + prefixLength, length - prefixLength, link);
        }
        return fits;
    }

    /**
     * Merges the changes that are left with the leaf's entries, and writes the result to as many leaves as it needs.
     * Returns true if that was the leaf itself.
     */
    private boolean rebuild(Tree tree, boolean inLeaf, RowList keys, int shift) {
        long leaf = inLeaf ? path.leaf() : 0;
        int count = inLeaf ? NodePage.count(leaf, tree.pageBytes) : 0;
        int first = run.appliedRows();
        entries.reset(tree, 0);
        if (run.isAllInserts() && run.insertsAreAdjacent()) {
            int slot = run.slot(first) + shift;
            entries.addSlots(leaf, 0, slot);
            entries.addKeys(keys, run.row(first), run.row(run.size()), run.decidedLinks(), first);
            entries.addSlots(leaf, slot, count);
        } else {
            int nextSlot = 0; // The changes that are left, with the leaf's entries before and between them.
            for (int i = first; i < run.size(); i++) {
                int slot = run.slot(i) + shift;
                entries.addSlots(leaf, nextSlot, slot);
                nextSlot = run.previous(i) == Link.NONE ? slot : slot + 1;
                if (run.decided(i) != Link.NONE) {
                    entries.add(keys.array(), keys.keyOffset(run.row(i)), keys.keyLength(run.row(i)), run.decided(i));
                }
            }
            entries.addSlots(leaf, nextSlot, count);
        }

        boolean fits = inLeaf && entries.fitOneNode();
        if (fits) {
            Latch.lock(leaf);
            entries.write(leaf, 0, entries.size());
            Latch.unlock(leaf);
        } else {
            split(tree, keys, run.row(first), run.slot(first) + shift == count);
        }
        run.markAllApplied();
        return fits;
    }

    private void split(Tree tree, RowList keys, int row, boolean pastLeafEnd) {
        tree.shapeLock.lock();
        try {
            path.toLeaf(tree, keys.array(), keys.keyOffset(row), keys.keyLength(row)); // Ancestors may have changed.
            int leavesBefore = path.leavesBefore(tree);
            int leavesAfter = path.leavesAfter(tree);
            boolean beforeTree = leavesBefore == 0 && trend.startsLeaf();
            boolean pastTree = leavesAfter == 0 && pastLeafEnd;
            trend.decide(beforeTree, pastTree);
            int newLeaves = splitter.split(tree, path, entries, trend) - 1;
            boolean ordered = trend.isLong() || Math.min(leavesBefore, leavesAfter) < EDGE_LEAVES;
            packingIsDue = ordered && Packer.countNewLeaves(tree, newLeaves, beforeTree || pastTree);
        } finally {
            tree.shapeLock.unlock();
        }
    }
}
