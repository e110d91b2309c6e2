package dev.shardleaf.hashindex;

import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.core.internal.standalone.IndexCall;
import dev.shardleaf.core.internal.standalone.Standalone;
import dev.shardleaf.core.internal.standalone.StandaloneCursor;
import dev.shardleaf.core.internal.standalone.StandaloneIndex;
import dev.shardleaf.hashindex.internal.KeyRowIndex;
import dev.shardleaf.hashindex.internal.Slots;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/**
 * An unordered index from byte keys to links, in page memory. It grows and shrinks a few pages at a time. Any number of
 * threads may use it at once: readers take no lock, and writers take turns.
 *
 * <p>Keys are at most {@link #maxKeyBytes()} long, and the index keeps a copy of each. A link is any number from 1 to
 * 2<sup>48</sup> - 1; the index never follows it. Each index places its keys by a secret of its own, so
 * they cannot be chosen to collide, and two indexes with the same keys have different orders.
 *
 * <p>Batches need no sorting, use only the keys of their rows, and answer by position. A batch has the effect of its
 * rows in order, and is atomic for each key. If one fails, as with {@link OutOfPagesException}, the rows that took no
 * effect have {@link #NOT_APPLIED} as their previous link. Removals need no page, and never fail for lack of one.
 *
 * <p>The rules of {@link dev.shardleaf.core} hold here too.
 */
public final class HashIndex implements LinkIndex, AutoCloseable {
    /** The link of a key that is not in the index. Writing it removes the key. */
    public static final long ABSENT = Link.NONE;

    /** The previous link of a row that a failed batch did not apply. */
    public static final long NOT_APPLIED = IndexCall.NOT_APPLIED;

    private final Standalone standalone;
    private final KeyRowIndex index;
    private final StandaloneIndex handle;

    /** Creates an empty index, which holds no page until it holds a key. */
    public HashIndex(PageMemory memory) {
        this(
                memory,
                Secrets.fresh(),
                Slots.forPages(Objects.requireNonNull(memory, "memory").pageSize()));
    }

    HashIndex(PageMemory memory, KeyHasher hasher, Slots slots) {
        this.standalone = new Standalone(memory, "hash index");
        this.index = new KeyRowIndex(standalone.owner(), KeyOrder.hashedBy(hasher), slots);
        this.handle = new StandaloneIndex(standalone, index);
    }

    /** Returns the limit for keys, which is a quarter of a page. */
    public int maxKeyBytes() {
        return standalone.maxKeyBytes();
    }

    /** Returns the number of keys, which is exact while no one writes. */
    public long size() {
        try (var pass = standalone.read()) {
            return index.size();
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
     * Gives each key its link, and puts the one that it had into {@code previous}, which must be another array. The
     * index is sized once for the new keys, and each of its pages takes them in one write.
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
     * Replaces the key's link by what the closure makes of it, and returns the link that it had. The closure runs
     * exactly once, while the index's other writers wait. It may read, and insert, update and remove a free list's
     * rows; any other write from it is refused. If it throws, the key is as it was.
     */
    public long invoke(byte[] key, LongUnaryOperator closure) {
        return IndexCall.invoke(handle, key, closure);
    }

    /**
     * Like {@link #invoke} for each row, in no useful order of keys. The link that the closure got goes into
     * {@code previous}.
     */
    public void invokeAll(RowBatch keys, LinkUpdater closure, long[] previous) {
        IndexCall.invokeAll(handle, keys, closure, previous);
    }

    /** Returns a cursor over all keys. */
    public HashCursor cursor() {
        return new HashCursor(new StandaloneCursor(handle, index.cursor()));
    }

    @Override
    public Handle handle() {
        return handle;
    }

    /** Checks every page while writers wait, and throws {@link IllegalStateException} on damage or a leaked page. */
    public void verify() {
        standalone.withoutWriters(() -> standalone.owner().verify(index.verify((key, link) -> {})));
    }

    /**
     * Waits for operations in progress and frees all pages. Later reads and writes throw {@link IllegalStateException}.
     */
    @Override
    public void close() {
        standalone.close();
    }
}
