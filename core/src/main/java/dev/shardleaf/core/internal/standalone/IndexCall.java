package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.core.internal.sync.ScratchPool;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call to a public index, in the form that an {@link IndexAccess} takes. A user's keys come in any order and may
 * repeat, while an index trusts its keys to be sorted, distinct and within the limit. So they are checked and copied, which also keeps
 * another thread from changing them. Borrowed from a pool, for one thread, until it is closed.
 */
public final class IndexCall implements AutoCloseable {
    /** The previous link of a row that a failed batch did not apply. */
    public static final long NOT_APPLIED = -1;

    private static final ScratchPool<IndexCall> POOL = new ScratchPool<>(IndexCall::new);
    private static final int KEPT_BYTES = 1 << 20;

    private final RowBuffer keys = new RowBuffer();
    private final SortedRows sorted = new SortedRows();
    private final IndexScratch accesses = new IndexScratch();
    private final ClosureUpdater updater = new ClosureUpdater(sorted);
    private final long[] onePrevious = new long[1];
    private long[] sortedLinks = new long[1];
    private long[] sortedPrevious = new long[1];
    private long[] previous = onePrevious;
    private @Nullable StandaloneIndex target;

    /** Starts a call for one key. */
    public static IndexCall of(StandaloneIndex target, byte[] key) {
        checkKey(target, key.length);
        IndexCall call = borrow(target);
        call.keys.remove(key);
        return call;
    }

    /** Starts a call that looks up a batch's keys. */
    public static IndexCall of(StandaloneIndex target, RowBatch keys) {
        IndexCall call = borrow(target);
        checkKey(target, call.keys.addRemovals((RowBuffer) keys));
        return call;
    }

    /** Starts a call that writes a batch's keys. It first marks them all as not applied, which is true however early the call fails. */
    public static IndexCall of(StandaloneIndex target, RowBatch keys, long[] previous) {
        int rows = keys.size();
        LinkChecks.checkLength(rows, previous, "previous");
        Arrays.fill(previous, 0, rows, NOT_APPLIED);
        IndexCall call = of(target, keys);
        LinkChecks.checkLength(call.keys.size(), previous, "previous"); // Another thread may have added rows.
        call.previous = previous;
        return call;
    }

    /** Returns the keys in the user's order. */
    public RowList keys() {
        return keys;
    }

    public IndexAccess access() {
        return accesses.of(index());
    }

    /** Returns one key's link, however busy its page is. */
    public long find(int row) {
        return access().find(index(), keys.array(), keys.keyOffset(row), keys.keyLength(row), null);
    }

    /** Copies the links of the keys from {@code from} on. A key whose lookup met a writer is looked up again, by itself. */
    public void copyLinks(IndexProbes found, int from, long[] links) {
        for (int lane = 0; lane < found.lanes(); lane++) {
            links[from + lane] = found.link(lane) == IndexProbes.UNKNOWN ? find(from + lane) : found.link(lane);
        }
    }

    /** Gives the only key a link, and returns the one that it had. */
    public long put(long link) {
        sortedLinks[0] = LinkChecks.checkLink(link);
        access().putAll(index(), keys, 0, 1, sortedLinks, onePrevious);
        return onePrevious[0];
    }

    /** Sorts the keys into the index's order, and returns each of them once. */
    public RowList sortKeys() {
        sorted.sort(keys, null, index().order());
        return sorted.distinct();
    }

    /** Checks the user's links, and returns the last of each sorted key. Null stands for removing every key. */
    public long[] sortLinks(long @Nullable [] links) {
        int count = sorted.distinct().size();
        if (sortedLinks.length < count) {
            sortedPrevious = new long[count];
            sortedLinks = new long[count];
        }
        Arrays.fill(sortedPrevious, 0, count, NOT_APPLIED);
        if (links == null) {
            Arrays.fill(sortedLinks, 0, count, Link.NONE);
            return sortedLinks;
        }
        LinkChecks.checkLength(keys.size(), links, "links");
        for (int key = 0; key < count; key++) {
            for (int repeat = 0; repeat < sorted.repeats(key); repeat++) {
                sortedLinks[key] = LinkChecks.checkLink(links[sorted.position(key, repeat)]);
            }
        }
        return sortedLinks;
    }

    /** Returns where the index is to put the previous link of each sorted key. */
    public long[] sortedPrevious() {
        return sortedPrevious;
    }

    /** Gives the user {@link #sortedPrevious} by position. A repeated key's later rows each get the link of the row before. */
    public void reportPrevious(long @Nullable [] links) {
        for (int key = 0; key < sorted.distinct().size(); key++) {
            if (sortedPrevious[key] != NOT_APPLIED) {
                previous[sorted.position(key, 0)] = sortedPrevious[key];
                for (int repeat = 1; repeat < sorted.repeats(key); repeat++) {
                    previous[sorted.position(key, repeat)] =
                            links == null ? Link.NONE : links[sorted.position(key, repeat - 1)];
                }
            }
        }
    }

    /** Returns what runs the closure for each sorted key, and reports the links that it got. */
    public ClosureUpdater updater(LinkUpdater closure) {
        Objects.requireNonNull(closure, "closure");
        updater.start(
                closure,
                keys.size(),
                previous,
                Objects.requireNonNull(target).standalone().owner().pool());
        return updater;
    }

    /** Returns the link that the only key had before its closure ran. */
    public long previousLink() {
        return onePrevious[0];
    }

    @Override
    public void close() {
        if (keys.bytes() <= KEPT_BYTES) {
            if (keys.size() > 1) {
                access().probes().clear();
            }
            keys.clear();
            updater.end();
            previous = onePrevious;
            target = null;
            POOL.giveBack(this);
        }
    }

    private static IndexCall borrow(StandaloneIndex target) {
        IndexCall call = POOL.borrow();
        call.target = target;
        return call;
    }

    private static void checkKey(StandaloneIndex target, int length) {
        if (length > target.standalone().maxKeyBytes()) {
            throw Index.keyTooLong(length, target.standalone().owner().pool().pageSize());
        }
    }

    private Index index() {
        return Objects.requireNonNull(target).index();
    }
}
