package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.row.Link;
import java.util.Arrays;

/** A <i>run</i>: the consecutive keys of a sorted batch that one leaf covers, with each one's slot, old link and new link, and how many are applied. */
final class LeafRun {
    private static final int PREVIEW_KEYS = 64;
    private static final int MIN_PREVIEW_KEYS = 4;

    private int[] slots = new int[0];
    private long[] previous = new long[0];
    private long[] decided = new long[0];
    private int firstRow;
    private int size;
    private int appliedRows;
    private int changes;
    private int inserts;
    private int removals;
    private int firstInsertSlot;
    private int lastInsertSlot;
    private boolean decidedAtOnce;

    void start(int firstRow) {
        this.firstRow = firstRow;
        size = 0;
        appliedRows = 0;
        changes = 0;
        inserts = 0;
        removals = 0;
        decidedAtOnce = false;
    }

    /** Grows the arrays before any key is decided, so that recording a decision cannot fail. */
    void makeRoom(int rows) {
        if (slots.length < rows) {
            int capacity = Math.max(rows, 2 * slots.length);
            previous = new long[capacity];
            decided = new long[capacity];
            slots = new int[capacity];
        }
    }

    /** Records the slot of the unchanged leaf where a key is, or would be, and its link. */
    void locate(int index, int slot, long link) {
        slots[index] = slot;
        previous[index] = link;
    }

    /** Records that a range of keys would all go before this slot. */
    void locateAbsent(int fromIndex, int toIndex, int slot) {
        Arrays.fill(slots, fromIndex, toIndex, slot);
        Arrays.fill(previous, fromIndex, toIndex, Link.NONE);
    }

    /** Offers the updater all the keys at once, which must be absent and go before one slot. Returns whether it took them. */
    boolean decideInserts(int keys, EntryUpdater updater) {
        decidedAtOnce = updater.decideInserts(firstRow, firstRow + keys, decided);
        if (decidedAtOnce) {
            size = changes = inserts = keys;
            firstInsertSlot = lastInsertSlot = slots[0];
        }
        return decidedAtOnce;
    }

    /** Has the updater decide the keys that were located. If it throws, the run ends before that key. */
    void decide(int keys, EntryUpdater updater) {
        while (size < keys && !updater.needsSettling()) {
            if (keys - size >= MIN_PREVIEW_KEYS) {
                updater.preview(previous, size, Math.min(keys, size + PREVIEW_KEYS));
            }
            decideUpTo(Math.min(keys, size + PREVIEW_KEYS), updater);
        }
    }

    private void decideUpTo(int end, EntryUpdater updater) {
        for (int index = size; index < end && !updater.needsSettling(); size = ++index) {
            long current = previous[index];
            long link = updater.decide(firstRow + index, current);
            decided[index] = link;
            if (link != current) {
                count(current, link, slots[index]);
            }
        }
    }

    private void count(long current, long link, int slot) {
        changes++;
        if (current == Link.NONE) {
            lastInsertSlot = slot;
            firstInsertSlot = inserts++ == 0 ? slot : firstInsertSlot;
        } else if (link == Link.NONE) {
            removals++;
        }
    }

    int size() {
        return size;
    }

    int row(int index) {
        return firstRow + index;
    }

    int slot(int index) {
        return slots[index];
    }

    long previous(int index) {
        return previous[index];
    }

    long decided(int index) {
        return decided[index];
    }

    /** Returns every {@link #decided} link, by index. */
    long[] decidedLinks() {
        return decided;
    }

    boolean isAllInserts() {
        return inserts == size;
    }

    boolean isInsert(int index) {
        return previous[index] == Link.NONE && decided[index] != Link.NONE;
    }

    boolean isRemoval(int index) {
        return previous[index] != Link.NONE && decided[index] == Link.NONE;
    }

    boolean changesNothing() {
        return changes == 0;
    }

    int inserts() {
        return inserts;
    }

    /** Returns whether the run inserts at one place in the leaf, and removes nothing. */
    boolean insertsAreAdjacent() {
        return inserts > 0 && removals == 0 && firstInsertSlot == lastInsertSlot;
    }

    int firstInsertSlot() {
        return firstInsertSlot;
    }

    int removals() {
        return removals;
    }

    int appliedRows() {
        return appliedRows;
    }

    boolean isAllApplied() {
        return appliedRows == size;
    }

    void markApplied(int rows) {
        appliedRows = rows;
    }

    void markAllApplied() {
        appliedRows = size;
    }

    /** Brings the tree's size up to date, and tells the updater what became of each decision. */
    void settle(Tree tree, EntryUpdater updater) {
        int growth = inserts - removals;
        for (int i = appliedRows; i < size; i++) {
            growth -= isInsert(i) ? 1 : isRemoval(i) ? -1 : 0;
        }
        if (growth != 0) {
            tree.size.add(growth);
        }
        if (decidedAtOnce) {
            updater.settleInserts(firstRow, firstRow + appliedRows);
        }
        for (int i = decidedAtOnce ? appliedRows : 0; i < size; i++) {
            updater.settle(row(i), previous[i], decided[i], i < appliedRows || previous[i] == decided[i]);
        }
    }
}
