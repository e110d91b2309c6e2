package dev.shardleaf.internal.snapshot;

import dev.shardleaf.Codec;
import dev.shardleaf.ConflictException;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.HistoryReader;
import dev.shardleaf.internal.versions.Snapshots;
import dev.shardleaf.internal.write.AtomicWrite;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;

/** The terms of a transaction's commit: its partitions are owned, and none of its keys was written since its snapshot. */
public final class TransactionCommit implements AtomicWrite.Terms {
    private static final int MAX_KEY_CHARS = 200;

    /** Says which key lost. It is turned into the user's exception once no lock is held, since that runs a codec. */
    private static final class Conflict extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient RawTable table;
        private final byte[] keyBytes;

        Conflict(String what, RawTable table, RowList rows, int row) {
            super(what, null, false, false);
            this.table = table;
            this.keyBytes = rows.key(row);
        }

        ConflictException explain(Codec<?> keyCodec) {
            Object key = keyCodec.decode(keyBytes, 0, keyBytes.length);
            String text = key instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : String.valueOf(key);
            String shown = text.length() > MAX_KEY_CHARS ? text.substring(0, MAX_KEY_CHARS) + "..." : text;
            String message = "Key %s of table '%s' %s after this transaction began. Nothing was written. Run it again."
                    .formatted(shown, table.name(), getMessage());
            return new ConflictException(message, table.name(), key);
        }
    }

    private final OpenSnapshot view;
    private final HistoryReader reader;
    private boolean evictsForItself;

    private TransactionCommit(OpenSnapshot view, HistoryReader reader) {
        this.view = view;
        this.reader = reader;
    }

    /** Writes all of the rows or none, and returns when they are as safe as the store promises. */
    public static void run(OpenSnapshot view, Map<RawTable, WriteSet> writes) {
        Snapshots snapshots = view.catalog.snapshots();
        writes.keySet().forEach(RawTable::paceForListeners);
        try (AtomicWrite write = AtomicWrite.borrow();
                HistoryReader reader = HistoryReader.borrow()) {
            writes.forEach((table, set) -> write.add(table, set.rows));
            write.run(new TransactionCommit(view, reader));
        } catch (Conflict conflict) {
            snapshots.conflicts.increment();
            throw conflict.explain(Objects.requireNonNull(writes.get(conflict.table)).keyCodec);
        }
        snapshots.commits.increment();
        if (!writes.isEmpty()) {
            view.catalog.journal().acknowledge();
        }
    }

    @Override
    public void check(LocalPartition partition, RowList rows, int from, int to) {
        partition.checkOwning("written by a transaction");
        view.checkOpen();
        if (!partition.timeline().isUnbrokenSince(view.viewpoint)) {
            throw new Conflict(
                    "is in a partition that was cleared, dropped or received", partition.table(), rows, from);
        }
        Generation generation = view.rowsOf(partition);
        for (int row = from; row < to; row++) {
            if (reader.hasVersion(generation.historySince(view.viewpoint), view.viewpoint.number, rows, row)) {
                throw new Conflict("was written by someone else", partition.table(), rows, row);
            }
            if (!evictsForItself && generation.mayHaveLost(view.viewpoint, rows, row)) {
                throw new Conflict("may have been evicted", partition.table(), rows, row);
            }
        }
        view.checkOpen();
    }

    /** A commit must not conflict with its own evictions. */
    @Override
    public void makesRoom() {
        evictsForItself = true;
    }

    /** A transaction that runs by itself thus saves no old version at all. */
    @Override
    public void certain() {
        view.catalog.snapshots().retire(view.viewpoint);
    }

    @Override
    public void done() {
        view.viewpoint.closeInsideGate();
    }
}
