package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;

/** The new keys of a write, which wait until all its keys are decided. As {@link NewEntries}, it gives only the range from {@link #select}. */
final class Inserts implements NewEntries {
    static final NewEntries NONE = new Inserts();

    private int[] rows = {};
    private long[] hashes = {};
    private long[] links = {};
    private int count;
    private boolean decidedAtOnce;
    private int firstSelected;
    private int selected;

    /** Grows the arrays before any key is decided, so that recording a decision cannot fail. */
    void reset(int maxCount) {
        count = 0;
        decidedAtOnce = false;
        if (rows.length < maxCount) {
            int capacity = Math.max(maxCount, 2 * rows.length);
            hashes = new long[capacity];
            links = new long[capacity];
            rows = new int[capacity];
        }
    }

    void add(int row, long hash, long link) {
        rows[count] = row;
        hashes[count] = hash;
        links[count++] = link;
    }

    /** Offers the updater all the keys at once, which must be absent. Returns whether it took them. */
    boolean decideAll(KeyOrder order, RowList keys, int from, int to, EntryUpdater updater) {
        decidedAtOnce = updater.decideInserts(from, to, links);
        for (int row = from; decidedAtOnce && row < to; row++) {
            add(row, order.hashOf(keys, row), links[count]);
        }
        return decidedAtOnce;
    }

    int count() {
        return count;
    }

    Inserts select(int from, int to) {
        firstSelected = from;
        selected = to - from;
        return this;
    }

    /** Tells the updater that the first keys got their entries, and that the rest did not. */
    void settle(EntryUpdater updater, int applied) {
        if (decidedAtOnce) {
            updater.settleInserts(rows[0], rows[0] + applied);
        }
        for (int index = decidedAtOnce ? applied : 0; index < count; index++) {
            updater.settle(rows[index], Link.NONE, links[index], index < applied);
        }
    }

    @Override
    public int size() {
        return selected;
    }

    @Override
    public long hash(int index) {
        return hashes[firstSelected + index];
    }

    @Override
    public long link(int index) {
        return links[firstSelected + index];
    }
}
