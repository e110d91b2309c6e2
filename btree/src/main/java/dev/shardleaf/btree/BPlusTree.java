package dev.shardleaf.btree;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.RangeRemover;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.standalone.IndexCall;
import dev.shardleaf.core.internal.standalone.Standalone;
import dev.shardleaf.core.internal.standalone.StandaloneIndex;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An ordered index from byte keys to links, in page memory. Any number of threads may read and write at once.
 *
 * <p>Keys are in unsigned order, and at most {@link #maxKeyBytes()} long. A link is any number from 1 to 2<sup>48</sup>
 * - 1; the tree never follows it.
 *
 * <p>Batches need no sorting, use only the keys of their rows, and answer by position. A batch has the effect of its
 * rows in order, and is atomic for each key. If one fails, as with {@link OutOfPagesException}, the rows that took no
 * effect have {@link #NOT_APPLIED} as their previous link. Removals need no page, and never fail for lack of one.
 *
 * <p>The rules of {@link dev.shardleaf.core} hold here too.
 */
public final class BPlusTree implements LinkIndex, AutoCloseable {
    /** The link of a key that is not in the tree. Writing it removes the key. */
    public static final long ABSENT = Link.NONE;

    /** The previous link of a row that a failed batch did not apply. */
    public static final long NOT_APPLIED = IndexCall.NOT_APPLIED;

    private final Standalone standalone;
    private final Tree tree;
    private final StandaloneIndex handle;

    /** Creates an empty tree, which holds no page until it holds a key. */
    public BPlusTree(PageMemory memory) {
        this(memory, Integer.MAX_VALUE);
    }

    BPlusTree(PageMemory memory, int maxKeysPerNode) {
        this.standalone = new Standalone(memory, "tree");
        this.tree = new Tree(standalone.owner(), maxKeysPerNode);
        this.handle = new StandaloneIndex(standalone, tree);
    }

    /** Returns the limit for keys, which is a quarter of a page. */
    public int maxKeyBytes() {
        return standalone.maxKeyBytes();
    }

    /** Returns the number of keys, which is exact while no one writes. */
    public long size() {
        try (var pass = standalone.read()) {
            return tree.size();
        }
    }

    /** Returns the key's link, or {@link #ABSENT}. */
    public long find(byte[] key) {
        return IndexCall.find(handle, key);
    }

    /** Puts each key's link, or {@link #ABSENT}, into {@code links}. The lookups overlap their cache misses. */
    public void findAll(RowBatch keys, long[] links) {
        IndexCall.findAll(handle, keys, links);
    }

    /**
     * Gives the key this link, and returns the one that it had, or {@link #ABSENT}.
     *
     * @throws OutOfPagesException if it does not fit; the key is then as it was
     */
    public long put(byte[] key, long link) {
        return IndexCall.put(handle, key, link);
    }

    /**
     * Gives each key its link, and puts the one that it had into {@code previous}, which must be another array. Keys
     * that share a leaf share one descent, and keys past the end of the tree are built into full leaves.
     */
    public void putAll(RowBatch keys, long[] links, long[] previous) {
        IndexCall.putAll(handle, keys, links, previous);
    }

    /** Removes the key, and returns the link that it had, or {@link #ABSENT}. */
    public long remove(byte[] key) {
        return put(key, ABSENT);
    }

    /** Removes each key, and puts the link that it had into {@code previous}. */
    public void removeAll(RowBatch keys, long[] previous) {
        IndexCall.removeAll(handle, keys, previous);
    }

    /**
     * Replaces the key's link by what the closure makes of it, in one descent, and returns the link that it had. The
     * closure runs exactly once, while other writers of that leaf wait. It may read, and insert, update and remove a
     * free list's rows; any other write from it is refused. If it throws, the key is as it was.
     */
    public long invoke(byte[] key, LongUnaryOperator closure) {
        return IndexCall.invoke(handle, key, closure);
    }

    /** Like {@link #invoke} for each row, in key order. The link that the closure got goes into {@code previous}. */
    public void invokeAll(RowBatch keys, LinkUpdater closure, long[] previous) {
        IndexCall.invokeAll(handle, keys, closure, previous);
    }

    /**
     * Removes the keys from {@code from} up to but not including {@code to}, or to the end for null, a leaf at a time.
     * After each leaf, {@code removed} gets its links; it runs outside all locks, so it may free their rows. If it
     * throws, it still gets the rest of that leaf's links, and then the removal stops.
     */
    public void removeRange(byte[] from, byte @Nullable [] to, LongConsumer removed) {
        Objects.requireNonNull(removed, "removed");
        KeyRange range = new KeyRange(from, to, false);
        RangeRemover remover = new RangeRemover();
        do {
            int count;
            try (var pass = standalone.write()) {
                count = remover.step(tree, range);
            }
            report(remover, count, removed);
        } while (!range.isEmpty());
    }

    /** Returns a cursor over the keys from {@code from} up to but not including {@code to}, or to the end for null. */
    public TreeCursor cursor(byte[] from, byte @Nullable [] to) {
        return new TreeCursor(handle, new KeyRange(from, to, false));
    }

    /** Returns a cursor over the same keys as {@link #cursor}, from the greatest to the least. */
    public TreeCursor descendingCursor(byte[] from, byte @Nullable [] to) {
        return new TreeCursor(handle, new KeyRange(from, to, true));
    }

    @Override
    public Handle handle() {
        return handle;
    }

    /** Checks every node while writers wait, and throws {@link IllegalStateException} on damage or a leaked page. */
    public void verify() {
        standalone.withoutWriters(() -> standalone.owner().verify(tree.verify((key, link) -> {})));
    }

    /**
     * Waits for operations in progress and frees all nodes. Later reads and writes throw {@link IllegalStateException}.
     */
    @Override
    public void close() {
        standalone.close();
    }

    private static void report(RangeRemover remover, int to, LongConsumer removed) {
        for (int i = 0; i < to; i++) {
            try {
                removed.accept(remover.removedLink(i));
            } catch (Throwable first) {
                reportDespite(first, remover, i + 1, to, removed);
                throw first;
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static void reportDespite(Throwable first, RangeRemover remover, int from, int to, LongConsumer removed) {
        for (int i = from; i < to; i++) {
            try {
                removed.accept(remover.removedLink(i));
            } catch (Throwable later) {
                if (later != first) {
                    first.addSuppressed(later);
                }
            }
        }
    }
}
