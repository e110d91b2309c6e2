package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.write.AtomicWrite;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A source's commit, as far as it concerns one partition number, on its way into the copies of its tables. One thread. */
public final class SuppliedCommit implements AtomicWrite.Terms {
    private record Share(Intake intake, RowBuffer rows, long position) {}

    private final Map<LocalPartition, Share> shares = new LinkedHashMap<>();

    /** Adds one table's puts and removals, and the position that they lead to. */
    public void add(Intake intake, RowBuffer rows, long position) {
        shares.put(intake.partition(), new Share(intake, rows, position));
    }

    /** Applies every share or none, except to the keys that the host wrote. */
    public void apply() {
        try (AtomicWrite write = AtomicWrite.borrow()) {
            shares.forEach((partition, share) -> write.add(partition.table(), share.rows()));
            write.run(this);
        }
        for (Share share : shares.values()) {
            if (share.rows().size() == 0) {
                share.intake().applyChanges(share.rows(), 0, 0, share.position());
            }
        }
    }

    @Override
    public void check(LocalPartition partition, RowList rows, int from, int to) {
        if (!intakeOf(partition).isDetached()) {
            intakeOf(partition).checkSound();
            intakeOf(partition).localKeys.noteSupplied(rows, from, to);
        }
    }

    @Override
    public boolean admits(LocalPartition partition, RowList rows, int row) {
        return isAttached() && !intakeOf(partition).localKeys.contains(rows, row);
    }

    @Override
    public long positionOf(LocalPartition partition) {
        return Objects.requireNonNull(shares.get(partition)).position();
    }

    @Override
    public void recorded(LocalPartition partition) {
        if (isAttached()) {
            intakeOf(partition).completeRows.advanceTo(positionOf(partition));
        }
    }

    /** Once the host has promoted one table's copy, the others must not get their part either. */
    private boolean isAttached() {
        for (Share share : shares.values()) {
            if (share.rows().size() > 0 && share.intake().isDetached()) {
                return false;
            }
        }
        return true;
    }

    private Intake intakeOf(LocalPartition partition) {
        return Objects.requireNonNull(shares.get(partition)).intake();
    }
}
