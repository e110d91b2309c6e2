package dev.shardleaf.freelist;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.standalone.Standalone;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.Objects;

/**
 * Stores rows of any size in page memory, each under a link that stays the same until the row is removed. Thread-safe.
 *
 * <p>A link is positive and below 2<sup>48</sup>. After a removal it may be given to another row, so forget it first. A
 * wrong link never harms the structure: it finds no row, or some other row of this free list, whole.
 *
 * <p>Readers take no lock, and never see part of a row. Each call is atomic for one row. The rules of
 * {@link dev.shardleaf.core} hold here too.
 */
public final class FreeList implements AutoCloseable {
    private static final int KEPT_LINKS = 1 << 16;
    private static final ScratchPool<long[]> LINKS = new ScratchPool<>(() -> new long[0]);
    private static final ScratchPool<RowWriter> WRITERS = new ScratchPool<>(RowWriter::new);

    private final Standalone standalone;
    private final RowHeap heap;

    /** Creates an empty free list, which holds no page until it holds a row. */
    public FreeList(PageMemory memory) {
        this(memory, 1);
    }

    /**
     * Creates an empty free list that fills pages with new rows only up to {@code fillFactor}, from 0.1 to 1. The rest
     * of a page is kept for {@link #updateDataRow} to grow its rows into.
     */
    public FreeList(PageMemory memory, double fillFactor) {
        this.standalone = new Standalone(memory, "free list");
        this.heap = new RowHeap(standalone.owner(), RowHeap.checkFillFactor(fillFactor));
    }

    /**
     * Stores one row of a batch, and returns its link.
     *
     * @throws IllegalArgumentException if the row is a removal
     * @throws OutOfPagesException if it does not fit; nothing is then stored
     */
    public long insertDataRow(RowBatch rows, int row) {
        checkPut(rows, row);
        try (var pass = standalone.write()) {
            return heap.insertDataRow((RowBuffer) rows, row);
        }
    }

    /**
     * Stores all rows of a batch, on as few pages as it can, and puts their links at the same positions of
     * {@code links}. A removal is skipped and gets 0, which is how a tree's {@code putAll} is told to remove a key.
     *
     * @throws OutOfPagesException if they do not all fit; none is then stored
     */
    public void insertDataRows(RowBatch rows, long[] links) {
        int size = rows.size();
        if (links.length < size) {
            throw new IllegalArgumentException("The batch has %d rows, and links has room for %d. Pass a longer array."
                    .formatted(size, links.length));
        }
        // The heap keeps page ids in the array while it works, so it must be one that no other thread can change.
        long[] created = LINKS.borrow();
        created = created.length < size ? new long[size] : created;
        RowWriter writer = WRITERS.borrow();
        try (var pass = standalone.write()) {
            writer.insertGroup(heap, true, (RowBuffer) rows, 0, size, created);
        }
        WRITERS.giveBack(writer);
        System.arraycopy(created, 0, links, 0, size);
        if (created.length <= KEPT_LINKS) {
            LINKS.giveBack(created);
        }
    }

    /** Appends the row at this link to {@code target}, or returns false if there is none. */
    public boolean readDataRow(long link, RowBatch target) {
        Objects.requireNonNull(target, "target");
        try (var pass = standalone.read()) {
            return heap.reader().read(link, (RowBuffer) target);
        }
    }

    /**
     * Overwrites the row at this link, atomically for readers. Returns false, and changes nothing, unless the old row
     * and the new one both lie within its page: insert the new row and remove the old one instead.
     *
     * @throws IllegalArgumentException if there is no row at this link, or the new row is a removal
     */
    public boolean updateDataRow(long link, RowBatch rows, int row) {
        checkPut(rows, row);
        try (var pass = standalone.write()) {
            return heap.update(link, (RowBuffer) rows, row);
        }
    }

    /**
     * Frees the row at this link. It works when memory is full.
     *
     * @throws IllegalArgumentException if there is no row at this link
     */
    public void removeDataRow(long link) {
        try (var pass = standalone.write()) {
            heap.remove(link);
        }
    }

    /** Checks every page while writers wait, and throws {@link IllegalStateException} on damage or a leaked page. */
    public void verify() {
        standalone.withoutWriters(() -> standalone.owner().verify(heap.verify().pages()));
    }

    /** Waits for operations in progress and frees all rows. Later reads and writes throw {@link IllegalStateException}. */
    @Override
    public void close() {
        standalone.close();
    }

    private static void checkPut(RowBatch rows, int row) {
        if (rows.isRemoval(row)) {
            throw new IllegalArgumentException("Row " + row + " is a removal, which is not stored. Pass a put.");
        }
    }
}
