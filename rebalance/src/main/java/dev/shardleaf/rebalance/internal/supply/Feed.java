package dev.shardleaf.rebalance.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.RunningDigest;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import org.jspecify.annotations.Nullable;

/**
 * One partition of one table, as one session supplies it: a scan, and the changes behind the scan. Writers call the
 * hook in their turn. The supplier's thread copies, watches and seals only while it holds them off.
 */
final class Feed implements ChangeHook {
    private static final long NOTHING_HELD = -1;

    private final int table;
    private final LocalPartition partition;
    private final Outbox outbox;
    private final CopyCursor.Scratch scratch;
    private final CopyCursor cursor;
    private boolean begun;
    private boolean watching;
    private long position;
    private volatile boolean sealed;
    private volatile boolean retired;
    private long heldRows = NOTHING_HELD;
    private long heldDigest;
    private @Nullable RunningDigest digest;
    private long appliedPosition = -1;

    Feed(int table, LocalPartition partition, Outbox outbox, CopyCursor.Scratch scratch) {
        this.table = table;
        this.partition = partition;
        this.outbox = outbox;
        this.scratch = scratch;
        this.cursor = new CopyCursor(partition, scratch);
    }

    LocalPartition partition() {
        return partition;
    }

    /** Notes what the demander already holds. */
    void held(long rows, long digest) {
        heldRows = rows;
        heldDigest = digest;
    }

    /** Whether a digest could show that the demander needs no copy. */
    boolean mayMatch() {
        return !begun && heldRows != NOTHING_HELD && (digest != null || heldRows == partition.size());
    }

    /** Hashes one more slice of the partition, and returns whether the digest is now known and kept current. */
    boolean advanceDigest() {
        if (digest == null) {
            digest = RunningDigest.start(partition, scratch);
        }
        return digest.advance();
    }

    /** Whether the copy has not begun, and the demander needs none as things stand. */
    boolean matches() {
        if (begun) {
            return false;
        }
        partition.checkComplete();
        return digest != null && heldRows == partition.size() && heldDigest == digest.value();
    }

    /** Copies the next rows that fit, and returns whether they were the last. */
    boolean copyInto(Draft draft, int budgetBytes) {
        if (!begun) {
            begin(draft);
        }
        RowList rows = cursor.next(budgetBytes, draft.frame().rowBytes() == 0);
        if (rows.size() > 0) {
            draft.sections().section(SectionKind.ROWS, table, partition.number(), rows.size());
            draft.addRows(rows, 0, rows.size());
        }
        return cursor.isAtEnd();
    }

    private void begin(Draft draft) {
        boolean matches = matches();
        begun = true;
        stopDigest();
        if (matches) {
            cursor.skipToEnd();
        }
        describe(draft, matches ? SectionKind.MATCH : SectionKind.BEGIN);
    }

    void end(Draft draft) {
        describe(draft, SectionKind.END);
    }

    private void describe(Draft draft, SectionKind kind) {
        draft.sections()
                .section(kind, table, partition.number(), 0)
                .value(partition.position())
                .value(partition.size())
                .value(partition.usedIds().bound());
    }

    /** Passes on later changes, if the copy has begun. No writer may get in between the copy and this. */
    void watch() {
        if (begun && !watching) {
            position = partition.position();
            partition.watch(this);
            watching = true;
        }
    }

    /** Needs a digest that is known. */
    void seal(long transferId) {
        partition.seal(transferId);
        sealed = true;
        long value = requireNonNull(digest).value();
        outbox.addSection(SectionKind.SEALED, table, partition.number(), partition.position(), partition.size(), value);
    }

    void unseal(long transferId) {
        sealed = false;
        stopDigest();
        partition.checkComplete();
        partition.unseal(transferId);
    }

    /** The position that the demander's complete copy has reached, or -1 if it has none or no longer follows. */
    long appliedPosition() {
        return retired ? -1 : appliedPosition;
    }

    void applied(long position) {
        appliedPosition = Math.max(appliedPosition, position);
    }

    void close() {
        retired = true;
        stopDigest();
        if (watching) {
            partition.unwatch(this);
            watching = false;
        }
    }

    private void stopDigest() {
        if (digest != null) {
            digest.close();
            digest = null;
        }
    }

    @Override
    public void changed(RowList before, RowList after, Change.Cause cause) {
        countChange();
        if (cursor.hasPassed(after, 0)) {
            outbox.addChange(table, partition.number(), position, after, 0);
        }
    }

    @Override
    public void commitBegins(long id) {
        outbox.addSection(SectionKind.COMMIT_BEGIN, table, partition.number(), id);
    }

    @Override
    public void commitEnds() {
        outbox.addSection(SectionKind.COMMIT_END, table, partition.number());
    }

    @Override
    public void cleared() {
        countChange();
        outbox.addSection(SectionKind.CLEAR, table, partition.number(), position);
    }

    /** A backup's position is its source's, which it is told, and not a count of its own changes. */
    private void countChange() {
        if (!partition.isReceiving()) {
            position++;
        }
    }

    @Override
    public void reached(long sourcePosition) {
        position = sourcePosition;
        outbox.addSection(SectionKind.CHANGES, table, partition.number(), position);
    }

    @Override
    public void idsUsed(long bound) {
        outbox.addSection(SectionKind.CHANGES, table, partition.number(), position, bound);
    }

    @Override
    public void lost(Throwable cause) {
        retired = true;
        if (!sealed) { // A host drops what it has handed off, and that may overtake the demander's RELEASE.
            outbox.breakOff(Reasons.of(cause));
        }
    }
}
