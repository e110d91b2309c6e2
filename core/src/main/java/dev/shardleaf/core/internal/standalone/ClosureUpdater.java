package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.SortedRows;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's closure for each key of a batch, and once more for each repeat of the key. Reusable, for one thread at a time.
 *
 * <p>Readers rely on a row being freed only after its entry has changed, and the entry changes only after the closure has returned. So
 * when a closure frees its own key's row, that is put off until then, and dropped if the key keeps the row after all.
 */
public final class ClosureUpdater implements EntryUpdater {
    private static final long[] NO_LINKS = {};

    private final SortedRows sorted;
    private @Nullable LinkUpdater closure;
    private @Nullable PagePool pool;
    private long[] previous = NO_LINKS;

    // By position in the user's batch: the link that the closure got, and what is to free that link's row.
    private long[] given = NO_LINKS;
    private @Nullable LongConsumer[] removals = {};

    private int rows;
    private int position;
    private boolean hasRemovals;

    ClosureUpdater(SortedRows sorted) {
        this.sorted = sorted;
    }

    void start(LinkUpdater newClosure, int batchRows, long[] previousLinks, PagePool indexPool) {
        if (given.length < batchRows) {
            removals = new LongConsumer[batchRows];
            given = new long[batchRows];
        }
        closure = newClosure;
        rows = batchRows;
        previous = previousLinks;
        pool = indexPool;
    }

    /** Lets go of the user's objects. */
    void end() {
        if (hasRemovals) {
            Arrays.fill(removals, 0, rows, null);
            hasRemovals = false;
        }
        closure = null;
        previous = NO_LINKS;
        pool = null;
    }

    /** Returns whether this is the link that the running closure got, in the memory of its index. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isCurrent(PagePool rowPool, long link) {
        return link != Link.NONE && link == given[position] && rowPool == pool;
    }

    /** Has {@code removal} get the {@linkplain #isCurrent current} link once its key no longer has it. It must not throw. */
    public void removeWhenUnlinked(LongConsumer removal) {
        removals[position] = removal;
        hasRemovals = true;
    }

    @Override
    public long decide(int key, long current) {
        long link = current;
        for (int repeat = 0; repeat < sorted.repeats(key); repeat++) {
            position = sorted.position(key, repeat);
            given[position] = link;
            link = LinkChecks.checkLink(Objects.requireNonNull(closure).update(position, link));
            if (link == given[position]) {
                removals[position] = null;
            }
        }
        return link;
    }

    @Override
    public void settle(int key, long previousLink, long decided, boolean applied) {
        for (int repeat = 0; applied && repeat < sorted.repeats(key); repeat++) {
            int row = sorted.position(key, repeat);
            previous[row] = given[row];
            LongConsumer removal = removals[row];
            if (removal != null && given[row] != decided) {
                removal.accept(given[row]);
            }
        }
    }
}
