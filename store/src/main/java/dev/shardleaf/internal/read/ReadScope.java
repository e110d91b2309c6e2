package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Moment;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The scratch of one read: the keys to look up, and the row that was found. An expired row is not found. One thread at a time. */
public final class ReadScope implements AutoCloseable {
    public static final ScratchPool<ReadScope> POOL = new ScratchPool<>(ReadScope::new);
    private static final int KEPT_BYTES = 256 << 10;

    /** Past this, a group of lookups stops fetching, so that large values reach the heap one at a time. */
    private static final int GROUP_BYTES = 128 << 10;

    private static final int ABSENT = -1;

    private final RowBuffer keys = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(keys);
    private final RowBuffer found = new RowBuffer();
    private final IndexScratch indexes = new IndexScratch();
    private final Fetch fetch = new Fetch();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final LocalPartition[] partitions = new LocalPartition[IndexProbes.LANES];
    private final LocalPartition.Holding[] holdings = new LocalPartition.Holding[IndexProbes.LANES];
    private final int[] foundRows = new int[IndexProbes.LANES];
    private @Nullable IndexProbes lastProbes;
    private final Moment now = new Moment();

    public static ReadScope borrow() {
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

    /** Looks up the only key. If it is present and {@code wantRow} is set, its row is the first of {@link #found()}. */
    public boolean find(RawTable table, boolean wantRow) {
        return locate(table, wantRow) != Link.NONE;
    }

    /** Like {@link #find}, and returns where the key's row is, or {@link Link#NONE}. */
    public long locate(RawTable table, boolean wantRow) {
        LocalPartition partition = table.partition(table.partitionOf(keys, 0));
        found.clear();
        long link;
        table.pool().readGate().enter();
        try {
            table.checkOpen();
            link = findOne(partition, 0, wantRow);
        } finally {
            table.pool().readGate().leave();
        }
        return link != Link.NONE && table.expiry().hasPassed(fetch.deadline) ? Link.NONE : link;
    }

    /**
     * Looks up at most {@link IndexProbes#LANES} keys together, and returns for how many of the first it has an answer,
     * which is at least one. The answers are in {@link #foundRow}.
     */
    public int findGroup(RawTable table) {
        for (int lane = 0; lane < keys.size(); lane++) {
            partitions[lane] = table.partition(table.partitionOf(keys, lane));
        }
        int answered = fetchGroup(table);
        now.forget();
        for (int lane = 0; lane < answered; lane++) {
            if (foundRows[lane] != ABSENT && now.hasPassed(table, found.deadline(foundRows[lane]))) {
                foundRows[lane] = ABSENT;
            }
        }
        return answered;
    }

    private int fetchGroup(RawTable table) {
        found.clear();
        table.pool().readGate().enter();
        try {
            table.checkOpen();
            IndexProbes probes = probe();
            prefetcher.fetch(table.pool(), probes.links(), 0, probes.lanes());
            int lane = 0;
            for (; lane < keys.size() && found.bytes() < GROUP_BYTES; lane++) {
                foundRows[lane] = fetchLane(probes, lane) ? found.size() - 1 : ABSENT;
            }
            return lane;
        } finally {
            table.pool().readGate().leave();
        }
    }

    /** Returns where in {@link #found()} a key's row is, or -1 if the key is absent. */
    public int foundRow(int key) {
        return foundRows[key];
    }

    @Override
    public void close() {
        if (lastProbes != null) {
            lastProbes.clear();
            lastProbes = null;
        }
        if (partitions[0] != null) {
            Arrays.fill(partitions, null);
            Arrays.fill(holdings, null);
        }
        keys.clearAndShrink(KEPT_BYTES);
        found.clearAndShrink(KEPT_BYTES);
        POOL.giveBack(this);
    }

    private IndexProbes probe() {
        IndexProbes probes = indexes.of(partitions[0].holding().data().index).probes();
        lastProbes = probes;
        probes.clear();
        for (int lane = 0; lane < keys.size(); lane++) {
            holdings[lane] = partitions[lane].readable();
            probes.add(holdings[lane].data().index, keys, lane);
        }
        probes.run(keys);
        return probes;
    }

    private boolean fetchLane(IndexProbes probes, int lane) {
        long link = probes.link(lane);
        int rowsBefore = found.size();
        boolean settled = link == Link.NONE
                || (link != IndexProbes.UNKNOWN
                        && holdings[lane].data().reader.read(link, found)
                        && probes.vouchesFor(lane, keys, found));
        if (settled && partitions[lane].stillHas(holdings[lane])) {
            return link != Link.NONE;
        }
        found.truncate(rowsBefore);
        return findOne(partitions[lane], lane, true) != Link.NONE;
    }

    private long findOne(LocalPartition partition, int key, boolean wantRow) {
        fetch.rowsBefore = found.size();
        while (true) {
            LocalPartition.Holding holding = partition.readable();
            fetch.rows = holding.data().reader;
            fetch.wantRow = wantRow;
            fetch.deadline = RowFormat.NEVER;
            boolean fetches = wantRow || holding.data().reader.hasDeadlines();
            Index index = holding.data().index;
            long link = indexes.of(index)
                    .find(index, keys.array(), keys.keyOffset(key), keys.keyLength(key), fetches ? fetch : null);
            if (partition.stillHas(holding)
                    && (fetches || !holding.data().reader.hasDeadlines())) {
                return link;
            }
        }
    }

    private final class Fetch implements IndexAccess.Fetcher {
        @Nullable
        RowReader rows;

        int rowsBefore;
        boolean wantRow;
        long deadline;

        @Override
        public @Nullable RowList fetch(long link) {
            found.truncate(rowsBefore);
            Objects.requireNonNull(rows).touch(link);
            if (!(wantRow ? rows.read(link, found) : rows.readKey(link, found))) {
                return null;
            }
            deadline = wantRow ? found.deadline(rowsBefore) : rows.deadline(link);
            return found;
        }
    }
}
