package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.index.Indexes;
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
import dev.shardleaf.internal.versions.Generation;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Looks up keys, one or a group at a time, and holds the keys and the rows that were found. An expired row is not found. Pooled,
 * for one thread at a time.
 *
 * <p>A lookup notes the partition's holding, copies the row, and starts again if the holding has been replaced, as it is by a clear
 * or by a commit that fails. A snapshot's lookup does the same in the generation that its {@link Overlay} names, and then has the
 * overlay correct the answer.
 */
public final class ReadScope implements AutoCloseable {
    public static final ScratchPool<ReadScope> POOL = new ScratchPool<>(ReadScope::new);
    private static final int KEPT_BYTES = 256 << 10;

    /** Past this, a group of lookups stops fetching, so that large values reach the heap one at a time. */
    private static final int GROUP_BYTES = 128 << 10;

    public static final int ABSENT = -1;

    private final RowBuffer keys = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(keys);
    private final RowBuffer found = new RowBuffer();
    private final IndexScratch indexes = new IndexScratch();
    private final Fetch fetch = new Fetch();
    private final Lanes lanes = new Lanes();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final LocalPartition[] partitions = new LocalPartition[IndexProbes.LANES];
    private final LocalPartition.Holding[] holdings = new LocalPartition.Holding[IndexProbes.LANES];
    private final int[] foundRows = new int[IndexProbes.LANES];
    private final Moment now = new Moment();
    private @Nullable IndexProbes lastProbes;
    private @Nullable Overlay overlay;
    private long lastLink;

    public static ReadScope borrow() {
        return POOL.borrow();
    }

    /** Borrows a scope that reads through an overlay, if one is given. */
    public static ReadScope borrow(@Nullable Overlay overlay) {
        ReadScope scope = POOL.borrow();
        scope.overlay = overlay;
        return scope;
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
     * Looks up the only key. If it is present and {@code wantRow} is set, its row is the first of {@link #found()}. With an
     * overlay, {@code wantRow} must be set.
     */
    public boolean find(RawTable table, boolean wantRow) {
        LocalPartition partition = table.partition(table.partitionOf(keys, 0));
        found.clear();
        table.pool().readGate().enter();
        try {
            checkOpen(table);
            fetch.used = wantRow && overlay == null ? table : null;
            lastLink = findOne(partition, 0, wantRow);
            if (overlay != null) {
                return overlay.apply(partition, keys, 0, found, 0);
            }
        } finally {
            table.pool().readGate().leave();
        }
        return lastLink != Link.NONE && !table.expiry().hasPassed(fetch.deadline);
    }

    /** Like {@link #find} without an overlay, and returns where the key's row is, or {@link Link#NONE}. */
    public long locate(RawTable table, boolean wantRow) {
        return find(table, wantRow) ? lastLink : Link.NONE;
    }

    /**
     * Looks up from 1 to {@link IndexProbes#LANES} keys together, and returns for how many of the first it has an answer,
     * which is at least one. The answers are in {@link #foundRow}.
     */
    public int findGroup(RawTable table) {
        for (int lane = 0; lane < keys.size(); lane++) {
            partitions[lane] = table.partition(table.partitionOf(keys, lane));
            holdings[lane] = holdingOf(partitions[lane]);
        }
        found.clear();
        int answered = 0;
        table.pool().readGate().enter();
        try {
            checkOpen(table);
            IndexProbes probes = indexes.of(lanes.indexOf(0)).findAll(lanes, keys, 0, keys.size());
            lastProbes = probes;
            prefetcher.fetch(table.pool(), probes.links(), 0, probes.lanes());
            for (; answered < keys.size() && found.bytes() < GROUP_BYTES; answered++) {
                foundRows[answered] = fetchLane(probes, answered);
            }
        } finally {
            table.pool().readGate().leave();
        }
        if (overlay == null) {
            hideExpired(table, answered); // Outside the gate, because the clock is user code.
        }
        return answered;
    }

    /** Returns where in {@link #found()} a key's row is, or {@link #ABSENT}. */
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
        overlay = null;
        fetch.used = null;
        keys.clearAndShrink(KEPT_BYTES);
        found.clearAndShrink(KEPT_BYTES);
        POOL.giveBack(this);
    }

    /** A snapshot can still read a table that was dropped, and its overlay checks that the snapshot is open. */
    private void checkOpen(RawTable table) {
        if (overlay == null) {
            table.checkOpen();
        }
    }

    private LocalPartition.Holding holdingOf(LocalPartition partition) {
        return overlay == null ? partition.readable() : partition.shown();
    }

    private Generation rowsOf(LocalPartition partition, LocalPartition.Holding holding) {
        return overlay == null ? holding.data().generation : overlay.rowsOf(partition);
    }

    /** Copies the row that a lane has found, or looks its key up again if a writer got in the way. Returns the answer. */
    private int fetchLane(IndexProbes probes, int lane) {
        LocalPartition partition = partitions[lane];
        long link = probes.link(lane);
        int row = found.size();
        boolean valid = link == Link.NONE
                || (link != IndexProbes.UNKNOWN
                        && rowsOf(partition, holdings[lane]).rows().read(link, found)
                        && probes.vouchesFor(lane, keys, found));
        if (!valid || !partition.stillHas(holdings[lane])) {
            found.truncate(row);
            link = findOne(partition, lane, true);
        }
        boolean present = overlay == null ? link != Link.NONE : overlay.apply(partition, keys, lane, found, row);
        return present ? row : ABSENT;
    }

    private long findOne(LocalPartition partition, int key, boolean wantRow) {
        fetch.rowsBefore = found.size();
        fetch.wantRow = wantRow;
        while (true) {
            LocalPartition.Holding holding = holdingOf(partition);
            Generation generation = rowsOf(partition, holding);
            fetch.rows = generation.rows();
            fetch.deadline = RowFormat.NEVER;
            boolean fetches = wantRow || generation.rows().hasDeadlines();
            Index index = generation.index();
            long link = indexes.of(index)
                    .find(index, keys.array(), keys.keyOffset(key), keys.keyLength(key), fetches ? fetch : null);
            if (link == Link.NONE) {
                found.truncate(fetch.rowsBefore); // The index may have fetched a row that proved not to be the key's.
            }
            if (partition.stillHas(holding) && (fetches || !generation.rows().hasDeadlines())) {
                return link;
            }
        }
    }

    private void hideExpired(RawTable table, int answered) {
        now.forget();
        for (int lane = 0; lane < answered; lane++) {
            if (foundRows[lane] != ABSENT && now.hasPassed(table, found.deadline(foundRows[lane]))) {
                foundRows[lane] = ABSENT;
            }
        }
    }

    /** The keys of a group are not sorted, so each may be in another index than the one before. */
    private final class Lanes implements Indexes {
        @Override
        public Index indexOf(int lane) {
            return rowsOf(partitions[lane], holdings[lane]).index();
        }

        @Override
        public int endOfIndex(int lane) {
            return lane + 1;
        }
    }

    private final class Fetch implements IndexAccess.Fetcher {
        @Nullable
        RowReader rows;

        /** The table, if finding the first key will count as a use. */
        @Nullable
        RawTable used;

        int rowsBefore;
        boolean wantRow;
        long deadline;

        @Override
        public void preview(long link) {
            if (used != null) {
                used.touchUses(keys, 0);
            }
            Objects.requireNonNull(rows).touch(link);
        }

        @Override
        public @Nullable RowList fetch(long link) {
            found.truncate(rowsBefore);
            RowReader source = Objects.requireNonNull(rows);
            if (!(wantRow ? source.read(link, found) : source.readKey(link, found))) {
                return null;
            }
            deadline = wantRow ? found.deadline(rowsBefore) : source.deadline(link);
            return found;
        }
    }
}
