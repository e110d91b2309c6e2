package dev.shardleaf.freelist;

import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.standalone.ClosureUpdater;
import dev.shardleaf.core.internal.standalone.IndexCall;
import dev.shardleaf.core.internal.standalone.LinkChecks;
import dev.shardleaf.core.internal.standalone.Standalone;
import dev.shardleaf.core.internal.standalone.StandaloneIndex;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.freelist.internal.LinkReader;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * Stores rows of any size in page memory, each under a link that stays the same until the row is removed or
 * {@linkplain #compact moved}. Thread-safe.
 *
 * <p>A link is positive and below 2<sup>48</sup>. After a removal it may be given to another row, so forget it first. A
 * wrong link never harms the structure: it finds no row, or some other row of this free list, whole.
 *
 * <p>Readers take no lock, and never see part of a row. Each call is atomic for one row. An index's closure may
 * insert, read, update and remove rows. The rules of {@link dev.shardleaf.core} hold here too.
 *
 * <p>To write a batch together with an index, store the rows, give them entries, and then free every row that has no
 * entry, whatever was thrown. Each row is freed only by the writer that unlinked it, or by its creator if it never got
 * an entry, so many threads can do this at once:
 *
 * <pre>{@code
 * long[] created = new long[batch.size()];
 * long[] previous = new long[batch.size()];
 * rows.insertDataRows(batch, created);
 * try {
 *     index.putAll(batch, created, previous);
 * } finally {
 *     for (int row = 0; row < batch.size(); row++) {
 *         long unreachable = previous[row] == BPlusTree.NOT_APPLIED ? created[row] : previous[row];
 *         if (unreachable != BPlusTree.ABSENT) rows.removeDataRow(unreachable);
 *     }
 * }
 * }</pre>
 *
 * <p>A row that a closure inserted is the caller's to free if {@code invoke} fails, or if {@code invokeAll} reports its
 * key as {@code NOT_APPLIED}.
 */
public final class FreeList implements AutoCloseable {
    private static final int KEPT_LINKS = 1 << 16;
    private static final ScratchPool<long[]> LINKS = new ScratchPool<>(() -> new long[0]);
    private static final ScratchPool<RowWriter> WRITERS = new ScratchPool<>(RowWriter::new);
    private static final ScratchPool<LinkReader> READERS = new ScratchPool<>(LinkReader::new);

    private final Standalone standalone;
    private final RowHeap heap;
    private final LongConsumer removeUnlinked = this::removeIfOpen;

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
        try (var pass = standalone.writeRows()) {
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
        LinkChecks.checkLength(size, links, "links");
        // The heap keeps page ids in the array while it works, so it must be one that no other thread can change.
        long[] created = LINKS.borrow();
        created = created.length < size ? new long[size] : created;
        RowWriter writer = WRITERS.borrow();
        try (var pass = standalone.writeRows()) {
            writer.begin(heap, true);
            try {
                writer.insertDataRows((RowBuffer) rows, 0, size, created, 0);
            } finally {
                writer.end();
            }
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
     * Appends one row to {@code target} for each of the first {@code count} links, with their cache misses overlapped.
     * A link that has no row gets a removal of the empty key. Returns how many have one.
     */
    public int readDataRows(long[] links, int count, RowBatch target) {
        if (count < 0 || count > links.length) {
            throw new IllegalArgumentException(
                    "The count is %d. Use one from 0 to %d, the length of links.".formatted(count, links.length));
        }
        RowBuffer out = (RowBuffer) target;
        int rowsBefore = out.size();
        LinkReader reader = READERS.borrow();
        try (var pass = standalone.read()) {
            int found = reader.readAll(heap.reader(), links, count, out);
            READERS.giveBack(reader);
            return found;
        } catch (Throwable e) {
            out.truncate(rowsBefore);
            throw e;
        }
    }

    /**
     * Appends the row that an index gives for this key to {@code target}, or returns false if there is none. Beside
     * writers and compaction, that is a row which the key had during the call, provided that each row is freed only by
     * its key's closure, or after its key has let go of it. A link to no row, or to that of another key, counts as
     * absent.
     *
     * @throws IllegalArgumentException if the index is on another memory, or the key is too long for it
     */
    public boolean findDataRow(LinkIndex index, byte[] key, RowBatch target) {
        StandaloneIndex handle = handleOf(index);
        Objects.requireNonNull(target, "target");
        LinkReader reader = READERS.borrow();
        try (var call = IndexCall.of(handle, key);
                var indexPass = handle.standalone().read();
                var pass = standalone.read()) {
            boolean found = reader.find(handle.index(), heap.reader(), call.keys(), 0, (RowBuffer) target);
            READERS.giveBack(reader);
            return found;
        }
    }

    /**
     * Like {@link #findDataRow} for each key of a batch, with their cache misses overlapped. It appends one row for
     * each key, in their order: a key that has none gets a removal. Returns how many have one.
     */
    public int findDataRows(LinkIndex index, RowBatch keys, RowBatch target) {
        StandaloneIndex handle = handleOf(index);
        RowBuffer out = (RowBuffer) target;
        int rowsBefore = out.size();
        LinkReader reader = READERS.borrow();
        try (var call = IndexCall.of(handle, keys);
                var indexPass = handle.standalone().read();
                var pass = standalone.read()) {
            int found = 0;
            for (int from = 0, size = call.keys().size(); from < size; from += IndexProbes.LANES) {
                int to = Math.min(size, from + IndexProbes.LANES);
                IndexProbes links = call.access().findAll(handle.index(), call.keys(), from, to);
                found += reader.findAll(handle.index(), heap.reader(), links, call.keys(), from, out);
            }
            READERS.giveBack(reader);
            return found;
        } catch (Throwable e) {
            out.truncate(rowsBefore);
            throw e;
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
        try (var pass = standalone.writeRows()) {
            return heap.update(link, (RowBuffer) rows, row);
        }
    }

    /**
     * Frees the row at this link. It works when memory is full.
     *
     * <p>A closure may free the row whose link it got. That takes effect once the key has let go of the link, so
     * readers never miss the key; if the key keeps it, as when the closure throws, the row stays.
     *
     * @throws IllegalArgumentException if there is no row at this link
     */
    public void removeDataRow(long link) {
        try (var pass = standalone.writeRows()) {
            if (Closures.context(standalone.owner().pool()) instanceof ClosureUpdater closure
                    && closure.isCurrent(standalone.owner().pool(), link)) {
                heap.checkExists(link);
                closure.removeWhenUnlinked(removeUnlinked);
            } else {
                heap.remove(link);
            }
        }
    }

    /**
     * Frees pages, beside readers and writers and even when memory is full. It moves the rows of the emptiest pages
     * into the holes of others, gives their keys in the index the new links, and merges the index's sparse pages.
     *
     * <p>A row moves only if the index has its link under the row's own key, and no writer is at that key. Any other
     * copy of that link then goes stale, in a second index too. So beside compaction, read with {@link #findDataRow},
     * and update a row only from its key's closure.
     *
     * @throws IllegalArgumentException if the index is on another memory
     */
    public void compact(LinkIndex index) {
        StandaloneIndex handle = handleOf(index);
        IndexCompactor compactor = handle.index().newCompactor();
        Evacuator evacuator = new Evacuator();
        Evacuator.repeatWhileGarbage(heap, () -> {
            // The index's gate comes first, as it does for a closure that writes rows.
            try (var indexPass = handle.standalone().write();
                    var pass = standalone.writeRows()) {
                evacuator.emptyWorstPages(heap, compactor, Evacuator.PAGES_PER_STEP);
            }
        });
        try (var indexPass = handle.standalone().write()) {
            compactor.pack();
        }
    }

    /** Checks every page while writers wait, and throws {@link IllegalStateException} on damage or a leaked page. */
    public void verify() {
        standalone.withoutWriters(() -> standalone.owner().verify(heap.verify().pages()));
    }

    /**
     * Waits for operations in progress and frees all rows. Later reads and writes throw {@link IllegalStateException}.
     */
    @Override
    public void close() {
        standalone.close();
    }

    /** Closing has freed every row, so there is then nothing to do. */
    private void removeIfOpen(long link) {
        try (var pass = standalone.writeRowsIfOpen()) {
            if (pass != null) {
                heap.removeIfPresent(link);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private StandaloneIndex handleOf(LinkIndex index) {
        StandaloneIndex handle = (StandaloneIndex) index.handle();
        if (handle.standalone().owner().pool() != standalone.owner().pool()) {
            throw new IllegalArgumentException(
                    "The index is on another PageMemory than the free list. Create both on the same one.");
        }
        return handle;
    }

    private static void checkPut(RowBatch rows, int row) {
        if (rows.isRemoval(row)) {
            throw new IllegalArgumentException("Row " + row + " is a removal, which is not stored. Pass a put.");
        }
    }
}
