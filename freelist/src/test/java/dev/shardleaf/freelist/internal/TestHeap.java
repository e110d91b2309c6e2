package dev.shardleaf.freelist.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** A heap of numbered rows, with a map as its index and a copy of each row to compare with. */
final class TestHeap implements IndexCompactor {
    static final int PAGE_BYTES = 512;

    /** Ten rows of this length fill a page exactly. */
    static final int TENTH = 44;

    final PagePool pool;
    final PageOwner owner;
    final RowHeap heap;
    final NavigableMap<Integer, Long> links = new TreeMap<>();

    /** Runs before each row is relinked, and may refuse, as if a writer were at its entry. */
    IntPredicate mayRelink = id -> true;

    private final Map<Integer, RowBuffer> rows = new HashMap<>();

    TestHeap(PagePool pool, double fillFactor) {
        this.pool = pool;
        this.owner = new PageOwner(pool);
        this.heap = new RowHeap(owner, fillFactor);
    }

    static PagePool newPool(int pages) {
        return new PagePool((long) pages * PAGE_BYTES, PAGE_BYTES, "closed");
    }

    static byte[] key(int id) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
    }

    static List<Integer> idsOf(RowList list) {
        return IntStream.range(0, list.size())
                .mapToObj(row -> ByteBuffer.wrap(list.key(row)).getInt())
                .toList();
    }

    /** Returns a row that takes so many bytes in all. */
    static RowBuffer row(int id, int rowBytes, long deadline) {
        int headerBytes = RowFormat.SHORT_HEADER_BYTES + (deadline == RowFormat.NEVER ? 0 : Long.BYTES);
        byte[] value = new byte[rowBytes - headerBytes - Integer.BYTES];
        new SplittableRandom(id).nextBytes(value);
        RowBuffer row = new RowBuffer().put(key(id), value);
        row.setLastDeadline(deadline);
        return row;
    }

    long insert(int id, int rowBytes) {
        return insert(id, row(id, rowBytes, RowFormat.NEVER));
    }

    long insert(int id, int rowBytes, long deadline) {
        return insert(id, row(id, rowBytes, deadline));
    }

    long insert(int id, RowBuffer row) {
        long link = heap.insertDataRow(row, 0);
        links.put(id, link);
        rows.put(id, row);
        return link;
    }

    /** Fills pages of an empty heap, so that row {@code id} is in page number {@code id / 10}. */
    void fill(int pages) {
        IntStream.range(0, 10 * pages).forEach(id -> insert(id, TENTH));
    }

    void update(int id, int rowBytes, long deadline) {
        RowBuffer row = row(id, rowBytes, deadline);
        assertThat(heap.update(links.get(id), row, 0)).isTrue();
        rows.put(id, row);
    }

    void remove(int id) {
        heap.remove(links.remove(id));
        rows.remove(id);
    }

    void removeIf(IntPredicate doomed) {
        List.copyOf(links.keySet()).stream().filter(doomed::test).forEach(this::remove);
    }

    int pageIdOf(int id) {
        return Link.pageId(links.get(id));
    }

    long pageOf(int id) {
        return pool.address(pageIdOf(id));
    }

    /** Returns whether a row of a list is the one that was stored under its key. */
    boolean isStored(RowList list, int row) {
        return list.sameRow(row, rows.get(ByteBuffer.wrap(list.key(row)).getInt()), 0);
    }

    void verify() {
        RowHeap.Census census = heap.verify();
        assertThat(census.rows()).isEqualTo(links.size());
        owner.verify(census.pages());
        // This would wait for a page that was left latched.
        IntStream.rangeClosed(1, pool.highestTakenId())
                .filter(pool::exists)
                .mapToLong(pool::address)
                .forEach(Latch::awaitVersion);
        RowBuffer read = new RowBuffer();
        links.forEach((id, link) -> {
            read.clear();
            if (!heap.reader().read(link, read) || !read.sameRow(0, rows.get(id), 0)) {
                throw new AssertionError("row " + id + " has changed");
            }
        });
    }

    @Override
    public boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move) {
        int id = ByteBuffer.wrap(key, offset, length).getInt();
        assertThat(link).isEqualTo(links.get(id));
        boolean relinks = mayRelink.test(id);
        if (relinks) {
            links.put(id, move.applyAsLong(link));
        }
        return relinks;
    }

    @Override
    public ReentrantLock shapeLock() {
        throw new AssertionError("a heap only relinks");
    }

    @Override
    public int pack() {
        throw new AssertionError("a heap only relinks");
    }

    @Override
    public void drain() {
        throw new AssertionError("a heap only relinks");
    }
}
