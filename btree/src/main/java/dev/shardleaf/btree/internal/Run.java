package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.EntryUpdater;
import dev.shardleaf.core.internal.Link;

/** The decisions about consecutive rows that one leaf covers, and how many of them have been applied. */
final class Run {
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

    void start(int firstRow) {
        this.firstRow = firstRow;
        size = 0;
        appliedRows = 0;
        changes = 0;
        inserts = 0;
        removals = 0;
    }

    /** Allocates now, so that nothing can fail between a decision and its record. */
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

    /** Has the updater decide the keys that were located. If it throws, the run ends before that key. */
    void decide(int keys, EntryUpdater updater) {
        while (size < keys && !updater.needsSettling()) {
            if (size % PREVIEW_KEYS == 0 && keys - size >= MIN_PREVIEW_KEYS) {
                updater.preview(previous, size, Math.min(keys, size + PREVIEW_KEYS));
            }
            decided[size] = updater.decide(row(size), previous[size]);
            changes += previous[size] != decided[size] ? 1 : 0;
            if (isInsert(size)) {
                lastInsertSlot = slots[size];
                firstInsertSlot = inserts++ == 0 ? lastInsertSlot : firstInsertSlot;
            }
            removals += isRemoval(size) ? 1 : 0;
            size++;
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
        for (int i = 0; i < size; i++) {
            updater.settle(row(i), previous[i], decided[i], i < appliedRows || previous[i] == decided[i]);
        }
    }
}
