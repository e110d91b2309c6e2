package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.SuppliedCommit;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the changes of a commit to one partition number, which may span frames and tables, until all have come. A
 * session that ends before that has applied none of them.
 */
final class ArrivingCommits {
    private static final class Share {
        final long commit;
        final RowBuffer rows = new RowBuffer();
        long position;
        boolean complete;

        Share(long commit, long position) {
            this.commit = commit;
            this.position = position;
        }
    }

    private final TableCopy[] tableCopies;

    /** Each table's part of a commit that is arriving. Commits to different tables can arrive interleaved. */
    private final @Nullable Share[] shares;

    ArrivingCommits(TableCopy[] tableCopies) {
        this.tableCopies = tableCopies;
        this.shares = new Share[tableCopies.length];
    }

    /** Returns whether a section is part of a commit, and so must go to {@link #take}. */
    boolean claims(Sections section) {
        return shares[section.table()] != null
                || section.kind() == SectionKind.COMMIT_BEGIN
                || section.kind() == SectionKind.COMMIT_END;
    }

    /** Takes a section, and applies the commit if that was its last. Returns how many changes it applied. */
    int take(Sections section, RowList rows) {
        Share share = shares[section.table()];
        if (share == null && section.kind() == SectionKind.COMMIT_BEGIN) {
            shares[section.table()] = new Share(section.commitId(), tableCopies[section.table()].position);
            return 0;
        }
        if (share == null || share.complete) {
            throw section.unexpected();
        }
        switch (section.kind()) {
            case CHANGES -> add(share, section, rows);
            case COMMIT_END -> share.complete = true;
            default -> throw section.unexpected();
        }
        return share.complete && isComplete(share.commit) ? apply(share.commit) : 0;
    }

    void discard() {
        Arrays.fill(shares, null);
    }

    private void add(Share share, Sections section, RowList rows) {
        long bytes = rows.bytes(section.firstRow(), section.endRow());
        for (Share other : shares) {
            bytes += other != null && other.commit == share.commit ? other.rows.bytes() : 0;
        }
        if (bytes > IntakeGroup.MAX_COMMIT_BYTES) {
            throw WireException.violation("a commit has more than " + IntakeGroup.MAX_COMMIT_BYTES + " bytes");
        }
        for (int row = section.firstRow(); row < section.endRow(); row++) {
            share.rows.add(rows, row);
        }
        share.position = section.position();
    }

    private boolean isComplete(long commit) {
        return Arrays.stream(shares).noneMatch(share -> share != null && share.commit == commit && !share.complete);
    }

    private int apply(long commit) {
        SuppliedCommit write = new SuppliedCommit();
        int changes = 0;
        for (int table = 0; table < shares.length; table++) {
            Share share = shares[table];
            if (share != null && share.commit == commit) {
                shares[table] = null;
                write.add(tableCopies[table].intake, share.rows, share.position);
                tableCopies[table].position = share.position;
                changes += share.rows.size();
            }
        }
        write.apply();
        return changes;
    }
}
