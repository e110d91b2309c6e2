package dev.shardleaf.bench.strategy;

import dev.shardleaf.Partitioner;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeProbes;
import dev.shardleaf.btree.internal.TreeReader;
import dev.shardleaf.btree.internal.TreeWriter;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.freelist.internal.RowWriter;
import org.jspecify.annotations.Nullable;

/** Partitions made of the store's own row heaps and trees, without its gates and pins, and three ways to write them. */
final class Engine implements AutoCloseable, EntryUpdater {
    private final PagePool pool = new PagePool(Long.MAX_VALUE, PageMemory.DEFAULT_PAGE_SIZE, "The engine is closed.");
    private final RowHeap[] heaps;
    private final Tree[] trees;
    private final TreeWriter writer = new TreeWriter();
    private final TreeProbes probes = new TreeProbes();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final SortedRows sorted = new SortedRows();
    private final RowWriter rowWriter = new RowWriter();
    private final RowSelection absent = new RowSelection();
    private final int[] partitions = new int[Workload.ROWS];
    private final long[] found = new long[Workload.ROWS];
    private final long[] created = new long[Workload.ROWS];
    private final long[] links = new long[Workload.ROWS];
    private RowList rows = sorted.distinct();
    private RowHeap heap;

    Engine(int partitionCount) {
        heaps = new RowHeap[partitionCount];
        trees = new Tree[partitionCount];
        for (int partition = 0; partition < partitionCount; partition++) {
            PageOwner owner = new PageOwner(pool);
            heaps[partition] = new RowHeap(owner, 1);
            trees[partition] = new Tree(owner);
        }
        heap = heaps[0];
    }

    /** Strategy A: one descent for each row, in the batch's order. */
    void writeSingly(RowList batch) {
        rows = batch;
        for (int row = 0; row < batch.size(); row++) {
            update(partitionOf(batch, row), row, row + 1);
        }
    }

    /** Strategy B: sort, then {@code invokeAll}, whose closure stores each row by itself. */
    void writeByInvoking(RowList batch) {
        sort(batch);
        for (int from = 0, to; from < rows.size(); from = to) {
            to = endOfShare(from);
            update(partitionOfSorted(from), from, to);
        }
    }

    /** Strategy C: sort, {@code findAll}, {@code insertDataRows} for the new keys, then {@code putAll}. */
    void writeByFinding(RowList batch) {
        sort(batch);
        for (int from = 0; from < rows.size(); from += TreeProbes.LANES) {
            find(from, Math.min(rows.size(), from + TreeProbes.LANES));
        }
        for (int from = 0, to; from < rows.size(); from = to) {
            to = endOfShare(from);
            createRows(heaps[partitionOfSorted(from)], from, to);
            update(partitionOfSorted(from), from, to);
        }
    }

    /** Returns the key's value, or null. */
    byte @Nullable [] get(RowList keys, int row) {
        int partition = partitionOf(keys, row);
        long link =
                new TreeReader().find(trees[partition], keys.array(), keys.keyOffset(row), keys.keyLength(row), null);
        RowBuffer out = new RowBuffer();
        return heaps[partition].reader().read(link, out) ? out.value(0) : null;
    }

    @Override
    public long decide(int row, long current) {
        long ahead = created[row];
        created[row] = Link.NONE;
        if (ahead != Link.NONE || rows.isRemoval(row)) {
            return ahead;
        }
        return current != Link.NONE && heap.update(current, rows, row) ? current : heap.insertDataRow(rows, row);
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {
        if (previous != decided && previous != Link.NONE) {
            heap.remove(previous);
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    private void update(int partition, int from, int to) {
        heap = heaps[partition];
        writer.update(trees[partition], rows, from, to, this);
    }

    private void find(int from, int to) {
        probes.clear();
        for (int row = from; row < to; row++) {
            probes.add(trees[partitionOfSorted(row)], rows, row);
        }
        probes.run(rows);
        System.arraycopy(probes.links(), 0, found, from, to - from);
        prefetcher.fetch(pool, found, from, to);
    }

    private void createRows(RowHeap target, int from, int to) {
        absent.reset(rows);
        for (int row = from; row < to; row++) {
            if (found[row] == Link.NONE) {
                absent.add(rows, row);
            }
        }
        rowWriter.insertGroup(target, true, absent, 0, absent.size(), links);
        for (int i = 0; i < absent.size(); i++) {
            created[absent.position(i)] = links[i];
        }
    }

    private void sort(RowList batch) {
        for (int row = 0; row < batch.size(); row++) {
            partitions[row] = partitionOf(batch, row);
        }
        sorted.sort(batch, partitions, KeyOrder.BYTES);
        rows = sorted.distinct();
    }

    private int endOfShare(int from) {
        int to = trees.length == 1 ? rows.size() : from + 1;
        while (to < rows.size() && partitionOfSorted(to) == partitionOfSorted(from)) {
            to++;
        }
        return to;
    }

    private int partitionOfSorted(int row) {
        return trees.length == 1 ? 0 : partitions[sorted.position(row, 0)];
    }

    private int partitionOf(RowList batch, int row) {
        return trees.length == 1
                ? 0
                : Partitioner.hash()
                        .partitionOf(batch.array(), batch.keyOffset(row), batch.keyLength(row), trees.length);
    }
}
