package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.RunningDigest;
import org.jspecify.annotations.Nullable;

/** One partition of one table, as a transfer receives it. */
final class Lane {
    final RawTable table;
    final Intake intake;

    /** The source's position at the last section that was applied. */
    long position;

    /** The position at which this transfer last had a complete copy, or -1. */
    long completePosition = -1;

    /** The id of the store that supplied that copy, or 0. */
    long followedStore;

    /** The id of another store that has since answered in that one's place, or 0. */
    long successorStore;

    private final CopyCursor.Scratch scratch;
    private @Nullable RunningDigest digest;

    Lane(RawTable table, Intake intake, CopyCursor.Scratch scratch) {
        this.table = table;
        this.intake = intake;
        this.scratch = scratch;
    }

    /** Hashes one more slice of the copy, and returns whether the digest is now known and kept current. */
    boolean advanceDigest() {
        if (digest == null) {
            digest = RunningDigest.start(intake.partition(), scratch);
        }
        return digest.advance();
    }

    /** Needs a digest that is known. */
    long digest() {
        return requireNonNull(digest).value();
    }

    void stopDigest() {
        if (digest != null) {
            digest.close();
            digest = null;
        }
    }
}
