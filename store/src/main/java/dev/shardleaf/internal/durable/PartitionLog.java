package dev.shardleaf.internal.durable;

import dev.shardleaf.Durability;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.CopyFiles.CopyRuns;
import dev.shardleaf.durability.internal.EntryHandler;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.internal.journal.PartitionJournal;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A partition's part of a {@link StoreLog}. Guarded by the partition's write lock. */
final class PartitionLog implements PartitionJournal {
    private static final long ID_LEASE = 1 << 24;

    private final TableLog table;
    private final int number;
    private PartitionState state;
    private long sealedFor;

    /** The partition's lineage or, while it has none, its {@linkplain Lineage#isUnshared unshared} epochs. */
    private volatile Lineage lineage = newUnshared();

    private volatile boolean isLineageRecorded;
    private long idBound;
    private long leasedIds;
    private volatile @Nullable CopyRuns copy;

    PartitionLog(TableLog table, int number, PartitionState state) {
        this.table = table;
        this.number = number;
        this.state = state;
    }

    @Override
    public void changed(RowList rows, long position) {
        CopyRuns file = copy;
        if (file != null) {
            file.add(rows);
        } else if (state != PartitionState.EVICTED) {
            if (!isLineageRecorded) {
                appendWithLineage(entries -> {});
            }
            table.store.log().appendRows(table.id, number, position, rows);
        }
    }

    @Override
    public void cleared(long position) {
        if (copy != null) {
            beginCopy();
        } else if (state != PartitionState.EVICTED) {
            // A clear must fit a full disk. An unshared epoch can wait for the next row, as empty partitions need no
            // telling apart.
            Consumer<EntryHandler> entries = replacement(List.of(), position);
            if (lineage.isUnshared()) {
                table.append(entries);
            } else {
                appendWithLineage(entries);
            }
            table.store.upkeep().wantSweep();
        }
    }

    @Override
    public void reached(long position) {
        appendWithLineage(entries -> describe(entries, position));
    }

    @Override
    public void became(PartitionState newState, long position, long newSealedFor) {
        boolean hadRows = state != PartitionState.EVICTED;
        restored(newState, newSealedFor);
        if (newState != PartitionState.EVICTED) {
            reached(position);
            return;
        }
        abandonCopy();
        forgetUnshared();
        isLineageRecorded = false;
        if (hadRows) {
            replaceRows(List.of(), 0);
        }
    }

    @Override
    public void branched(Lineage newLineage) {
        if (!newLineage.isEmpty()) {
            takeLineage(newLineage);
        } else if (!lineage.isUnshared()) {
            takeLineage(newUnshared());
        }
    }

    /** Disk format 1 has no epochs, so its rows count as one that is the same at each opening. */
    @Override
    public void resumeUnshared(Stand found) {
        Lineage past = found.lineage().isEmpty() ? Lineage.unshared(impliedOrigin()) : found.lineage();
        branched(new Stand(past, found.position()).branched().lineage());
    }

    @Override
    public Lineage impliedLineage() {
        return lineage.withOrigin(impliedOrigin());
    }

    @Override
    public int lineageBytes() {
        return lineage.maxStoredBytes();
    }

    @Override
    public int unrecordedBytes() {
        return isLineageRecorded ? 0 : lineageBytes();
    }

    /**
     * Records which ids have been generated. Even in a mode where a crash can lose acknowledged rows, their ids must
     * not be generated again. So a higher bound, the <em>lease</em>, is synced before they are acknowledged.
     */
    @Override
    public void idsUsed(long bound) {
        idBound = bound;
        if (table.store.settings.durability() == Durability.SYNCED) {
            recordIds(bound);
        } else if (bound > leasedIds) {
            leasedIds = bound + ID_LEASE;
            table.leases.add(this);
            recordIds(leasedIds);
            table.store.syncBeforeAcknowledging();
        }
    }

    /** Gives back the rest of the lease, once no one can write any more. */
    void endLease() {
        recordIds(idBound);
    }

    @Override
    public void restored(PartitionState newState, long newSealedFor) {
        state = newState;
        sealedFor = newState == PartitionState.RENTING ? newSealedFor : 0;
    }

    @Override
    public void beginCopy() {
        CopyRuns file = copy;
        if (file != null) {
            file.restart();
        } else {
            copy = table.store.upkeep().copies().begin();
        }
    }

    @Override
    public void checkCopy() {
        CopyRuns file = copy;
        Throwable cause = file == null ? null : file.failure();
        if (cause != null) {
            throw cause instanceof DiskException e
                    ? Conversions.failure(e)
                    : new StorageException("The copy could not be written: " + cause, cause);
        }
    }

    @Override
    public int syncCopy() {
        CopyRuns file = copy;
        int runs = file == null ? 0 : file.sync();
        checkCopy();
        return Math.max(1, runs);
    }

    @Override
    public void completeCopy(PartitionState newState, long position, long rows) {
        restored(newState, 0);
        forgetUnshared();
        CopyRuns file = copy;
        if (file == null) {
            reached(position);
            return;
        }
        replaceRows(file.keep(rows), position);
        abandonCopy();
        table.store.upkeep().reviewRuns(table.id, number, rows);
    }

    @Override
    public void abandonCopy() {
        CopyRuns file = copy;
        copy = null;
        if (file != null) {
            file.close();
        }
    }

    private void takeLineage(Lineage next) {
        if (next != lineage) {
            lineage = next;
            isLineageRecorded = false;
        }
    }

    /** Unshared epochs describe only the rows that are being given up. */
    private void forgetUnshared() {
        if (lineage.isUnshared()) {
            takeLineage(newUnshared());
        }
    }

    private static Lineage newUnshared() {
        return Lineage.unshared(ThreadLocalRandom.current().nextLong());
    }

    /** It is sent to other nodes, so it must reveal nothing of the store's secret. */
    private long impliedOrigin() {
        return new KeyedHash(table.store.identity, table.id).derive(number).key0();
    }

    private void recordIds(long bound) {
        table.append(entries -> entries.nextId(table.id, number, bound));
    }

    private void replaceRows(List<StoredRun> runs, long position) {
        appendWithLineage(replacement(runs, position));
        table.store.upkeep().wantSweep();
    }

    private Consumer<EntryHandler> replacement(List<StoredRun> runs, long position) {
        return entries -> {
            entries.reset(table.id, number);
            runs.forEach(run -> entries.run(table.id, number, run));
            describe(entries, position);
        };
    }

    private void describe(EntryHandler entries, long position) {
        entries.state(table.id, number, Conversions.stored(state), position, sealedFor);
    }

    /** A new lineage is in the same piece of the log as the first entries that belong to it. */
    private void appendWithLineage(Consumer<EntryHandler> entries) {
        if (isLineageRecorded || state == PartitionState.EVICTED) {
            table.append(entries);
            return;
        }
        table.append(entries.andThen(more -> more.lineage(table.id, number, lineage.words())));
        isLineageRecorded = true;
    }
}
