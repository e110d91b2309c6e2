package dev.shardleaf.bench.hash;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.hashindex.internal.Slots;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/** One index with slots of one size, below the store, on rows that hold only a key. */
final class SlotRun implements EntryUpdater {
    static final String INSERT = "insert";
    static final String HIT = "hit";
    static final String MISS = "miss";
    static final String PROBE = "probe";
    static final String BYTES_PER_ENTRY = "bytes";

    private static final int PAGE_BYTES = 4096;

    private final PageOwner owner = new PageOwner(new PagePool(1L << 36, PAGE_BYTES, "Never closed."));
    private final RowHeap heap = new RowHeap(owner, 1);
    private final RowBuffer keys = new RowBuffer();
    private final HashTable table;
    private final IndexAccess access;
    private final int entries;

    private SlotRun(int slotBytes, int entries) {
        this.table = new HashTable(
                owner,
                heap.reader(),
                KeyOrder.hashedBy(Secrets.fresh()),
                new Slots(PAGE_BYTES, slotBytes, Integer.MAX_VALUE));
        this.access = table.newAccess();
        this.entries = entries;
    }

    /** Takes the slot size and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> Forked.report(new SlotRun(Integer.parseInt(args[0]), Integer.parseInt(args[1])).measure()));
    }

    @Override
    public long decide(int row, long current) {
        return heap.insertDataRow(keys, row);
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {}

    private Map<String, Double> measure() {
        var figures = new HashMap<String, Double>();
        figures.put(INSERT, nanosEach(entries, 1, this::insert));
        for (int round = 0; round < 2; round++) { // The first warms the JIT.
            figures.put(HIT, nanosEach(entries / 10, 1, draw -> find(Keys.pick(draw, entries), true)));
            figures.put(MISS, nanosEach(entries / 10, 1, draw -> find((long) entries + draw, false)));
            figures.put(PROBE, nanosEach(entries / 10, IndexProbes.LANES, this::probe));
        }
        long indexPages = owner.pagesInUse() - heap.verify().pages();
        figures.put(BYTES_PER_ENTRY, indexPages * PAGE_BYTES / (double) entries);
        return figures;
    }

    private void insert(int index) {
        keys.clear();
        addKey(index);
        access.update(table, keys, 0, 1, this, false);
    }

    private void find(long index, boolean present) {
        keys.clear();
        addKey(index);
        check((access.find(table, keys.array(), keys.keyOffset(0), Long.BYTES, null) != Link.NONE) == present);
    }

    private void probe(int firstDraw) {
        IndexProbes probes = access.probes();
        keys.clear();
        probes.clear();
        for (int lane = 0; lane < IndexProbes.LANES; lane++) {
            addKey(Keys.pick(firstDraw + lane, entries));
            probes.add(table, keys, lane);
        }
        probes.run(keys);
        for (int lane = 0; lane < IndexProbes.LANES; lane++) {
            check(probes.link(lane) > 0);
        }
    }

    private void addKey(long index) {
        int at = keys.reserveContent(Long.BYTES);
        Bytes.putLongBigEndian(keys.array(), at, Keys.at(index));
        keys.commitContent(Long.BYTES, 0, false);
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("A lookup gave the wrong answer.");
        }
    }

    private static double nanosEach(int keyCount, int keysPerCall, IntConsumer call) {
        long start = System.nanoTime();
        for (int key = 0; key < keyCount; key += keysPerCall) {
            call.accept(key);
        }
        return (System.nanoTime() - start) / (double) keyCount;
    }
}
