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
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.ScratchPool;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One call to a public index, made through an {@link IndexAccess}. A user's keys come in any order and may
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

    public static long find(StandaloneIndex target, byte[] key) {
        try (var call = of(target, key);
                var pass = target.standalone().read()) {
            return call.find(0);
        }
    }

    /** A key whose lookup meets a writer is looked up again, by itself. */
    public static void findAll(StandaloneIndex target, RowBatch keys, long[] links) {
        try (var call = of(target, keys);
                var pass = target.standalone().read()) {
            int size = call.keys.size();
            LinkChecks.checkLength(size, links, "links");
            for (int from = 0; from < size; from += IndexProbes.LANES) {
                int to = Math.min(size, from + IndexProbes.LANES);
                IndexProbes found = call.access().findAll(target.index(), call.keys, from, to);
                for (int lane = 0; lane < found.lanes(); lane++) {
                    long link = found.link(lane);
                    links[from + lane] = link == IndexProbes.UNKNOWN ? call.find(from + lane) : link;
                }
            }
        }
    }

    public static long put(StandaloneIndex target, byte[] key, long link) {
        try (var call = of(target, key);
                var pass = target.standalone().write()) {
            call.sortedLinks[0] = LinkChecks.checkLink(link);
            call.access().putAll(target.index(), call.keys, 0, 1, call.sortedLinks, call.onePrevious);
            return call.onePrevious[0];
        }
    }

    public static void putAll(StandaloneIndex target, RowBatch keys, long[] links, long[] previous) {
        LinkChecks.checkDistinct(links, previous);
        try (var call = of(target, keys, previous);
                var pass = target.standalone().write()) {
            call.setLinks(Objects.requireNonNull(links, "links"));
        }
    }

    public static void removeAll(StandaloneIndex target, RowBatch keys, long[] previous) {
        try (var call = of(target, keys, previous);
                var pass = target.standalone().write()) {
            call.setLinks(null);
        }
    }

    public static long invoke(StandaloneIndex target, byte[] key, LongUnaryOperator closure) {
        Objects.requireNonNull(closure, "closure");
        try (var call = of(target, key);
                var pass = target.standalone().write()) {
            call.run((row, link) -> closure.applyAsLong(link));
            return call.onePrevious[0];
        }
    }

    public static void invokeAll(StandaloneIndex target, RowBatch keys, LinkUpdater closure, long[] previous) {
        try (var call = of(target, keys, previous);
                var pass = target.standalone().write()) {
            call.run(Objects.requireNonNull(closure, "closure"));
        }
    }

    /** Returns the keys in the user's order. */
    public RowList keys() {
        return keys;
    }

    public IndexAccess access() {
        return accesses.of(index());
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

    /** Starts a call that writes a batch's keys. It first marks them all as not applied, which is true however early the call fails. */
    private static IndexCall of(StandaloneIndex target, RowBatch keys, long[] previous) {
        int rows = keys.size();
        LinkChecks.checkLength(rows, previous, "previous");
        Arrays.fill(previous, 0, rows, NOT_APPLIED);
        IndexCall call = of(target, keys);
        LinkChecks.checkLength(call.keys.size(), previous, "previous"); // Another thread may have added rows.
        call.previous = previous;
        return call;
    }

    /** Returns one key's link, however busy its page is. */
    private long find(int row) {
        return access().find(index(), keys.array(), keys.keyOffset(row), keys.keyLength(row), null);
    }

    /** Sorts the keys into the index's order, and returns each of them once. */
    private RowList sortKeys() {
        sorted.sort(keys, null, index().order());
        return sorted.distinct();
    }

    /** Gives each key its link, or removes every key for null. */
    private void setLinks(long @Nullable [] links) {
        RowList distinct = sortKeys();
        sortLinks(links);
        try {
            access().putAll(index(), distinct, 0, distinct.size(), sortedLinks, sortedPrevious);
        } finally {
            reportPrevious(links);
        }
    }

    /** Runs the closure for each key, and reports the links that it got. */
    private void run(LinkUpdater closure) {
        RowList distinct = sortKeys();
        updater.start(
                closure,
                keys.size(),
                previous,
                Objects.requireNonNull(target).standalone().owner().pool());
        try (var inside = Closures.enter(
                Objects.requireNonNull(target).standalone().owner().pool(), updater)) {
            access().invokeAll(index(), distinct, 0, distinct.size(), updater);
        }
    }

    /** Checks the user's links, and puts the last of each sorted key into {@link #sortedLinks}. */
    private void sortLinks(long @Nullable [] links) {
        int count = sorted.distinct().size();
        if (sortedLinks.length < count) {
            sortedPrevious = new long[count];
            sortedLinks = new long[count];
        }
        Arrays.fill(sortedPrevious, 0, count, NOT_APPLIED);
        if (links == null) {
            Arrays.fill(sortedLinks, 0, count, Link.NONE);
            return;
        }
        LinkChecks.checkLength(keys.size(), links, "links");
        for (int key = 0; key < count; key++) {
            for (int repeat = 0; repeat < sorted.repeats(key); repeat++) {
                sortedLinks[key] = LinkChecks.checkLink(links[sorted.position(key, repeat)]);
            }
        }
    }

    /** Gives the user {@link #sortedPrevious} by position. A repeated key's later rows each get the link of the row before. */
    private void reportPrevious(long @Nullable [] links) {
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
