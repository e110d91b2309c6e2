package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.transfer.Digest;
import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.rebalance.TransferException;
import dev.shardleaf.rebalance.internal.demand.Copy.Phase;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns following copies into owned ones. No node takes a partition's writes from its seal until it is owned here, so
 * the slow steps come first: catching up, and computing the digests on both sides, which are then kept current. Only a
 * few seals are in flight at once, so that no sealed partition waits long behind others.
 */
final class Handoff {
    private static final int MAX_IN_FLIGHT = 8;

    private final Copies copies;
    private final CatchUp catchUp;

    /** These futures are only ever failed. Callers learn of success from the end of the transfer. */
    private final List<CompletableFuture<Void>> callers = new ArrayList<>();

    private final List<Copy> inFlight = new ArrayList<>();

    /** Copies whose UNSEAL the supplier may not have applied yet. */
    private final List<Copy> unsealing = new ArrayList<>();

    /** Copies whose sources an earlier session may have left sealed. They go first, whether or not anyone waits. */
    private final List<Copy> toSealAgain = new ArrayList<>();

    private CompletableFuture<Void> caughtUp = new CompletableFuture<>();
    private int next;
    private boolean copyDiffers;
    private @Nullable String mismatch;

    Handoff(Copies copies, CatchUp catchUp) {
        this.copies = copies;
        this.catchUp = catchUp;
    }

    void add(CompletableFuture<Void> caller) {
        callers.removeIf(CompletableFuture::isDone);
        if (callers.isEmpty()) {
            mismatch = null;
            next = 0;
            catchUpAgain();
        }
        callers.add(caller);
    }

    void restart() {
        toSealAgain.addAll(inFlight);
        toSealAgain.addAll(unsealing);
        inFlight.clear();
        unsealing.clear();
        next = 0;
        copyDiffers = false;
        catchUpAgain();
    }

    private void catchUpAgain() {
        caughtUp = new CompletableFuture<>();
        catchUp.add(caughtUp);
    }

    /** Prepares or asks for one more seal. Returns whether there is more to do now. */
    boolean step(DemandSession session) {
        callers.removeIf(CompletableFuture::isDone);
        inFlight.removeIf(copy -> copy.phase == Phase.FINISHED);
        toSealAgain.removeIf(copy -> copy.phase == Phase.FINISHED || inFlight.contains(copy));
        for (Copy copy : toSealAgain) {
            if (copy.phase == Phase.FOLLOWING && !session.releaseIfDetached(copy)) {
                prepare(copy, session);
                return true;
            }
        }
        if (!caughtUp.isDone()) {
            return false;
        }
        unsealing.clear();
        if (mismatch != null && inFlight.isEmpty()) {
            failCallers(mismatch);
        }
        return !callers.isEmpty() && mismatch == null && prepareNext(session);
    }

    private boolean prepareNext(DemandSession session) {
        for (; next < copies.all().size() && inFlight.size() < MAX_IN_FLIGHT; next++) {
            Copy copy = copies.all().get(next);
            if (copy.phase == Phase.FOLLOWING && !inFlight.contains(copy) && !session.releaseIfDetached(copy)) {
                prepare(copy, session);
                return true;
            }
        }
        return false;
    }

    private void prepare(Copy copy, DemandSession session) {
        if (copy.tableCopies[0].digest == null) {
            KeyedHash hash = Secrets.freshKey();
            for (TableCopy tableCopy : copy.tableCopies) {
                tableCopy.digest = tableCopy.intake.summarise(new Digest(hash), copies.summaryScratch);
            }
        }
        if (Arrays.stream(copy.tableCopies)
                .allMatch(tableCopy -> digestOf(tableCopy).advance())) {
            inFlight.add(copy);
            session.requestSeal(copy, digestOf(copy.tableCopies[0]).get().hash);
        }
    }

    /**
     * Takes a SEALED. Once every table has one, owns the copy if all rows and digests agree, and otherwise asks to
     * unseal.
     */
    void sealed(Copy copy, TableCopy tableCopy, long rows, long digest, DemandSession session) {
        Digest own = digestOf(tableCopy).get();
        tableCopy.intake.removeLapsedRows(tableCopy.size() - rows, own.hash, own.value() - digest);
        long ownRows = tableCopy.size();
        if (rows != ownRows || digest != own.value() || !digestOf(tableCopy).isTrue()) {
            copyDiffers = true;
            mismatch = ("Partition %d of table '%s' was not handed off: the source has %d rows with digest %x, and the"
                            + " copy has %d with digest %x. The source takes writes again, and the copy still follows."
                            + " Send the copy every write of the keys that were written to it, and try again.")
                    .formatted(copy.partition, tableCopy.table.name(), rows, digest, ownRows, own.value());
        }
        if (copy.tableArrived()) {
            inFlight.remove(copy);
            if (copyDiffers) {
                copy.stopSummaries();
                unsealing.add(copy);
                session.requests().add(SectionKind.UNSEAL, 0, copy.partition);
                catchUpAgain(); // So that the callers hear of it only once the source is unsealed.
            } else {
                session.own(copy);
            }
            copyDiffers = false;
        }
    }

    private static RunningSummary<Digest> digestOf(TableCopy tableCopy) {
        return Objects.requireNonNull(tableCopy.digest);
    }

    private void failCallers(String reason) {
        callers.forEach(caller -> caller.completeExceptionally(new TransferException(reason)));
        callers.clear();
    }
}
