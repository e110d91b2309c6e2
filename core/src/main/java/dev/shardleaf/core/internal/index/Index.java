package dev.shardleaf.core.internal.index;

import dev.shardleaf.core.internal.row.KeyOrder;
import java.util.function.ObjLongConsumer;

/**
 * The shared state of an index from keys to links. Threads work on it through an {@link IndexAccess} each. An empty
 * index has no page, and a removal needs none.
 */
public interface Index extends Indexes {
    @Override
    default Index indexOf(int row) {
        return this;
    }

    @Override
    default int endOfIndex(int row) {
        return Integer.MAX_VALUE;
    }

    /** Returns the limit for keys, which lets a tree's node hold three. */
    static int maxKeyBytes(int pageBytes) {
        return pageBytes / 4;
    }

    /** Returns the refusal of a key that is past the limit. */
    static IllegalArgumentException keyTooLong(long keyBytes, int pageBytes) {
        return new IllegalArgumentException(
                ("The key is %,d bytes, and the limit is %,d, a quarter of a page. Shorten or hash the key, or raise"
                                + " the page size.")
                        .formatted(keyBytes, maxKeyBytes(pageBytes)));
    }

    /** Returns the order in which the index takes batches and yields scans.  */
    KeyOrder order();

    /** Returns the number of keys, which is exact while no one writes. */
    long size();

    /** Returns a cursor that is before the first key. It also works on any other index that has this order. */
    IndexCursor cursor();

    /** Returns working memory for any index of this kind. */
    IndexAccess newAccess();

    /** Returns what moves this index's rows and pages, for one thread. */
    IndexCompactor newCompactor();

    /**
     * Says that the index is about to be filled, in its order, to this many keys; 0 says that this is over. It only
     * affects speed and space, and does nothing if the pages are not there.
     */
    default void reserve(long keys) {}

    /** Makes the index empty for readers who are still on their way, before its owner releases the pages. */
    void abandon();

    /** Checks every invariant, hands over each key and link, and returns the number of pages. No writer may be at work. */
    long verify(ObjLongConsumer<byte[]> verifyEntry);
}
