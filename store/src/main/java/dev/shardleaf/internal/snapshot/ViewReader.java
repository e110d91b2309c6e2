package dev.shardleaf.internal.snapshot;

import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Probation;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.HistoryReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The scratch of one read of a snapshot: the keys to look up, and the rows that were found. One thread at a time. */
public final class ViewReader implements AutoCloseable {
    public static final int ABSENT = -1;

    private static final ScratchPool<ViewReader> POOL = new ScratchPool<>(ViewReader::new);
    private static final int KEPT_BYTES = 256 << 10;

    /** Past this, a group of lookups stops fetching, so that large values reach the heap one at a time. */
    private static final int GROUP_BYTES = 128 << 10;

    final IndexReader indexes = new IndexReader();
    final HistoryReader histories = new HistoryReader(indexes);

    private final RowBuffer keys = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(keys);
    private final RowBuffer found = new RowBuffer();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final LocalPartition[] partitions = new LocalPartition[IndexProbes.LANES];
    private final Generation[] generations = new Generation[IndexProbes.LANES];
    private final int[] marks = new int[IndexProbes.LANES];
    private final int[] foundRows = new int[IndexProbes.LANES];

    private ViewReader() {}

    public static ViewReader borrow() {
        return POOL.borrow();
    }

    public RowBuffer keys() {
        return keys;
    }

    /** Appends to {@link #keys()}. */
    public RowEncoder encoder() {
        return encoder;
    }

    /** Holds the rows that the last lookup found. */
    public RowList found() {
        return found;
    }

    /**
     * Looks up from 1 to {@link IndexProbes#LANES} keys together, and returns for how many of the first it has an answer, which
     * is at least one.
     */
    public int find(OpenSnapshot view, RawTable table) {
        for (int lane = 0; lane < keys.size(); lane++) {
            partitions[lane] = table.partition(table.partitionOf(keys, lane));
            generations[lane] = view.rowsOf(partitions[lane]);
            marks[lane] = partitions[lane].probation.mark();
        }
        found.clear();
        int lane = 0;
        table.pool().readGate().enter();
        try {
            IndexProbes probes = keys.size() > 1 ? probe(table) : null;
            for (; lane < keys.size() && found.bytes() < GROUP_BYTES; lane++) {
                foundRows[lane] = answer(view, probes, lane);
            }
            if (probes != null) {
                probes.clear();
            }
        } finally {
            table.pool().readGate().leave();
            Arrays.fill(partitions, 0, keys.size(), null);
            Arrays.fill(generations, 0, keys.size(), null);
        }
        view.checkOpen();
        return lane;
    }

    /** Returns where in {@link #found()} a key's row is, or {@link #ABSENT}. */
    public int foundRow(int key) {
        return foundRows[key];
    }

    @Override
    public void close() {
        keys.clearAndShrink(KEPT_BYTES);
        found.clearAndShrink(KEPT_BYTES);
        histories.shrink();
        POOL.giveBack(this);
    }

    private IndexProbes probe(RawTable table) {
        IndexProbes probes = indexes.probes(generations[0].index());
        probes.clear();
        for (int lane = 0; lane < keys.size(); lane++) {
            probes.add(generations[lane].index(), keys, lane);
        }
        probes.run(keys);
        prefetcher.fetch(table.pool(), probes.links(), 0, probes.lanes());
        return probes;
    }

    private int answer(OpenSnapshot view, @Nullable IndexProbes probes, int lane) {
        int row = found.size();
        Probation probation = partitions[lane].probation;
        boolean current = probes != null && readProbed(probes, lane) && probation.confirms(marks[lane]);
        while (!current) {
            int mark = probation.mark();
            found.truncate(row);
            indexes.find(generations[lane].index(), generations[lane].rows(), keys, lane, found);
            current = probation.confirms(mark);
        }
        RowList old = histories.rewind(view.viewpoint(), generations[lane], keys, lane);
        if (old != null) {
            found.truncate(row);
            if (old.size() > 0) {
                found.add(old, 0);
            }
        }
        return row < found.size() && view.shows(found, row) ? row : ABSENT;
    }

    private boolean readProbed(IndexProbes probes, int lane) {
        long link = probes.link(lane);
        return link == Link.NONE
                || (link != IndexProbes.UNKNOWN
                        && generations[lane].rows().read(link, found)
                        && probes.vouchesFor(lane, keys, found));
    }
}
