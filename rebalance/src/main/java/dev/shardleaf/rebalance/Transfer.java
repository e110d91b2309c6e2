package dev.shardleaf.rebalance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.transport.Loop;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Pulls partitions from a {@link SupplyServer} into a store, on a daemon thread of its own. Thread-safe.
 *
 * <p>When a transfer fails or is closed, the partitions that are complete stay as they are. Each of the others goes
 * back to the rows and the state that it had or, if it had no rows, becomes {@code EVICTED}.
 *
 * <p>Writes that the host made to such a partition in the meantime are kept with the old rows. The whole transfer fails
 * if one of its tables is dropped or the store is closed.
 *
 * <h2>Writing to a moving copy</h2>
 *
 * <p>The host may send a put or a removal to the {@code MOVING} copy as well as to the source. The copy then remembers
 * the key, off the heap, until the transfer releases the partition. No row, change or clear from the supplier touches
 * that key again. Therefore:
 *
 * <ul>
 *   <li>Send the copy every later write of that key, in order, and finish those writes before {@link #handoff}.
 *   <li>Once the copy is {@code BACKUP}, it accepts writes of the remembered keys only, and refuses a batch that has
 *       any other key. Send keys singly and ignore that refusal, since the transfer brings the other keys.
 *   <li>Give the source and the copy the same deadline, as an {@code Instant}.
 *   <li>If the source evicts such a row or lets it expire, the copy keeps the row until the handoff removes it. So if a
 *       row has a deadline or is in an evicting table, and was written only to the copy, the handoff removes it too,
 *       and does not report a difference.
 *   <li>{@link #await} and {@link SupplyServer#awaitBackup} say nothing about the remembered keys.
 *   <li>While a backup is being copied again, its readers see these writes only once the new copy is complete.
 *   <li>If there is no room to remember a key, the write succeeds and the transfer fails.
 * </ul>
 *
 * <h2>Resources</h2>
 *
 * <p>Over TCP without TLS, a transfer has two more threads for its socket, and 4 MiB of direct memory, or less if the
 * heap is under 1 GiB. On the heap it holds one frame, or one row if that is longer, and the sketches of up to 16
 * partitions that are being compared. It also holds a transaction's changes to one partition, or a partition's
 * difference, until all of it has arrived. It then applies that as one change, across all its tables.
 */
public final class Transfer implements AutoCloseable {
    private final Loop loop;
    private final Demander demander;
    private final boolean follow;
    private volatile boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // The failure is read from the first future.
    private Transfer(Loop loop, Demander demander, boolean follow) {
        this.loop = loop;
        this.demander = demander;
        this.follow = follow;
        demander.completion().whenComplete((done, failure) -> loop.stopSoon());
    }

    /**
     * Begins to describe a transfer of 1 to 255 tables with equal partition counts, from the server at this address.
     */
    public static Builder builder(Store store, InetSocketAddress supplier, String... tables) {
        return new Builder(store, tables).fallback(supplier);
    }

    /** Begins to describe a transfer over a transport of the host's own. */
    public static Builder builder(Store store, Connector supplier, String... tables) {
        return new Builder(store, tables).fallback(supplier);
    }

    /**
     * Waits until every partition is {@code OWNING}. A following transfer waits until every partition is {@code BACKUP}
     * and has every write that the supplier finished before this call.
     *
     * @throws TransferException if the transfer has failed. Also on a timeout or an interrupt, which leave the transfer
     *     running. If a {@linkplain #failedPartitions partition has failed}, it throws once the others are done.
     */
    public void await(Duration timeout) {
        if (!tryAwait(timeout)) {
            TransferProgress progress = progress();
            throw new TransferException("The transfer has not caught up after %s: %d of %d partitions are done."
                            .formatted(timeout, progress.partitionsDone(), progress.partitions())
                    + " It goes on, so wait again or close it.");
        }
    }

    /**
     * Waits as {@link #await} does, but returns false on a timeout. Each call on a following transfer waits for the
     * writes up to that call, so it keeps returning false while the copies lag by more than the timeout.
     *
     * @throws TransferException if the transfer has failed; or on an interrupt, when it goes on
     */
    public boolean tryAwait(Duration timeout) {
        return call(follow ? demander::catchUp : unused -> {}, timeout);
    }

    /**
     * Takes over the partitions of a following transfer, which ends the transfer. It first catches up. Then, a few
     * partitions at a time, it seals the source as {@code RENTING}, compares the row counts and digests, and makes the
     * copy {@code OWNING}.
     *
     * <p>Between the seal and the end, a write on either node throws {@code PartitionStateException}. A
     * {@code removeRange} that is under way stops with the same exception, and should be repeated on the new owner. The
     * digests are computed before the seal and kept current, so this pause does not grow with the partition. They use a
     * new random key, so no one can choose two values that they confuse.
     *
     * <p>After a failure or a timeout, close the transfer and look at a copy's state before you unseal its source: the
     * copy may be {@code OWNING}, or about to be. For that reason no timeout ever unseals a source.
     *
     * <ul>
     *   <li>If a copy differs from its source, that source is unsealed and this method throws.
     *   <li>If another transfer has sealed a source, that partition fails here, so it never gets two owners.
     *   <li>If the host has dropped a copy, or promoted it in only some tables, the other partitions are handed off.
     *       This method then throws, and names the partition.
     * </ul>
     *
     * @throws TransferException if the transfer has failed. Also if a copy differs or time runs out, but the transfer
     *     then goes on following. After a timeout, up to 8 seals that were already requested still complete.
     * @throws IllegalStateException if the transfer does not follow
     */
    public void handoff(Duration timeout) {
        if (!follow) {
            throw new IllegalStateException("Only a following transfer can hand off. Build it with follow(true).");
        }
        if (!call(demander::handoff, timeout)) {
            throw new TransferException("The handoff has not finished after " + timeout
                    + ". The transfer goes on following, so hand off again or close it.");
        }
    }

    /** Gives the demander a future, and waits for that or for the end of the transfer. */
    private boolean call(Consumer<CompletableFuture<Void>> request, Duration timeout) {
        long nanos = Arguments.waitNanos(timeout);
        checkOpen();
        Closures.refuseIfInside();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        CompletableFuture<Object> either = CompletableFuture.anyOf(demander.completion(), answer);
        try {
            loop.execute(() -> request.accept(answer));
            return waitFor(either, nanos);
        } finally {
            answer.complete(null); // Withdraws the request.
        }
    }

    private static boolean waitFor(CompletableFuture<?> future, long nanos) {
        try {
            future.get(nanos, NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            Throwable failure = requireNonNull(e.getCause());
            throw new TransferException(String.valueOf(failure.getMessage()), failure.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransferException("The wait for the transfer was interrupted.", e);
        }
    }

    /**
     * Returns a future that completes when every partition is {@code OWNING}, or fails with a
     * {@link TransferException}. The host of a backup learns from it that the supplier is gone. It completes on the
     * transfer's thread, so use an async stage for anything that blocks. Cancelling it does not end the transfer.
     */
    public CompletableFuture<Void> completion() {
        return demander.completion().copy();
    }

    /**
     * Returns the partitions that have failed individually, each with its reason. A partition fails if the supplier
     * refuses it, if its source is dropped or replaced, or if the host drops the copy before it is complete. The other
     * partitions go on, and the transfer ends when none is left. This method still answers after that.
     *
     * <p>A backup that has failed stays {@code BACKUP}. {@link #await} stops throwing for it once the host drops or
     * promotes it.
     */
    public SortedMap<Integer, String> failedPartitions() {
        return demander.failures();
    }

    /** Returns what the transfer has done so far. It still answers after the transfer has failed or been closed. */
    public TransferProgress progress() {
        return demander.progress();
    }

    /** Changes the throttle, without waiting for the supplier to hear of it. {@link Long#MAX_VALUE} lifts it. */
    public void maxBytesPerSecond(long bytesPerSecond) {
        Arguments.positive("maxBytesPerSecond", bytesPerSecond);
        checkOpen();
        loop.execute(() -> demander.throttle(bytesPerSecond));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The transfer is closed.");
        }
    }

    /**
     * Cancels the transfer if it is still running, and returns when it has let go of its partitions. It waits up to 30
     * seconds for an {@link EntryInitializer} that is stuck. Closing again does nothing.
     */
    @Override
    public void close() {
        Closures.refuseIfInside();
        closed = true;
        loop.stop();
    }

    /** Describes a transfer. Nothing is connected or changed until it is started. */
    public static final class Builder {
        private final TransferStore store;
        private final List<String> tables;
        private final Suppliers suppliers = new Suppliers();
        private BitSet partitions = new BitSet();
        private boolean follow;
        private boolean replace;
        private long maxBytesPerSecond = Long.MAX_VALUE;
        private int timeoutMillis = Arguments.DEFAULT_TIMEOUT_MILLIS;
        private @Nullable SSLContext tls;
        private Token token = Token.NONE;
        private @Nullable EntryInitializer initializer;

        private Builder(Store store, String... tables) {
            this.store = new TransferStore(store);
            this.tables = Arguments.tables(tables);
        }

        /**
         * Sets which partitions to pull. The default is all. Several transfers can pull different partitions of a table
         * at once, from the same supplier or from different ones.
         */
        public Builder partitions(int... numbers) {
            if (numbers.length == 0) {
                throw new IllegalArgumentException("Name at least one partition, or leave the call out to pull all.");
            }
            BitSet chosen = new BitSet();
            for (int number : numbers) {
                if (number < 0 || number >= TableOptions.MAX_PARTITIONS) {
                    throw new IllegalArgumentException("No table has a partition " + number + ".");
                }
                chosen.set(number);
            }
            partitions = chosen;
            return this;
        }

        /** Makes the copies {@code BACKUP} and keeps them current, until a handoff or the close. */
        public Builder follow(boolean follow) {
            this.follow = follow;
            return this;
        }

        /**
         * Allows pulling into partitions that hold rows, provided that the supplier's
         * {@linkplain dev.shardleaf.rebalance history} permits it. It is off by default.
         *
         * <p>Both sides read the partition once, and compare summaries of their rows. If up to about one row in eight
         * differs, only the difference is sent, and it is applied as one change across the transfer's tables. The
         * partition is copied again if more differs, if the difference exceeds its size limit, or if there is any
         * difference and an {@link #entryInitializer} is set. Its old rows are then kept until the new copy is
         * complete, so the store needs room for two copies of one partition.
         *
         * <p>A {@code BACKUP} stays one throughout. Until the new rows are complete, readers see the old ones, and
         * {@code own()} promotes the old ones. An {@code OWNING} partition is {@code MOVING} from {@link #start} on,
         * even if the supplier is then refused. Transfers that follow it go on until a supplier is accepted, and then
         * that partition fails for them.
         */
        public Builder replace(boolean replace) {
            this.replace = replace;
            return this;
        }

        /** Limits how fast rows and changes are sent. The default is no limit. */
        public Builder maxBytesPerSecond(long bytesPerSecond) {
            maxBytesPerSecond = Arguments.positive("maxBytesPerSecond", bytesPerSecond);
            return this;
        }

        /**
         * Adds a supplier to turn to when the earlier ones refuse or cannot be reached. It may be called repeatedly.
         *
         * <p>After a connection breaks, the transfer reconnects with delays that grow from 10 ms to 1 second. After
         * three tries it turns to the next supplier, and after the last supplier to the first. During {@link #start} it
         * gives up an unreachable supplier instead, since the address is probably wrong.
         *
         * <p>It also gives up a supplier that makes no progress for the {@link #timeout}, refuses the transfer, or
         * sends invalid rows. When no supplier is left, it fails and names the reason for each.
         *
         * <p>A supplier that refuses one partition is given up if there is another supplier. Otherwise only that
         * partition fails, except that a partition which the supplier lacks at the start makes {@link #start} throw.
         */
        public Builder fallback(InetSocketAddress supplier) {
            suppliers.add(requireNonNull(supplier, "supplier"));
            return this;
        }

        /** Adds a supplier, behind the host's own transport, to turn to when those before it fail. */
        public Builder fallback(Connector supplier) {
            suppliers.add(requireNonNull(supplier, "supplier"));
            return this;
        }

        /**
         * Sets how long a silent or unreachable supplier is retried: from 10 ms to 7 days, and 30 seconds by default.
         */
        public Builder timeout(Duration timeout) {
            timeoutMillis = Arguments.timeoutMillis(timeout);
            return this;
        }

        /**
         * Connects over TLS. The context holds this node's certificate, and trusts one that names the supplier's host.
         */
        public Builder tls(SSLContext context) {
            tls = Arguments.initialized(context);
            return this;
        }

        /**
         * Sets the secret that this node and the supplier prove to each other that they know. Without {@link #tls}, the
         * default is {@linkplain SupplyServer.Builder#token the user's secret}. A transfer that uses the default also
         * accepts a supplier that asks for no secret, so set a token if you must know whom you pull from.
         */
        public Builder token(String secret) {
            token = Token.of(secret);
            return this;
        }

        /** Shows each copied row to the host, which may refuse it. */
        public Builder entryInitializer(EntryInitializer initializer) {
            this.initializer = requireNonNull(initializer, "initializer");
            return this;
        }

        /**
         * Connects, and returns once the partitions are {@code MOVING}. Those that were {@code BACKUP} stay so.
         *
         * <p>A missing table is created with the supplier's options, and its partitions that are not pulled are
         * {@code EVICTED}. A table with a custom partitioner must already exist.
         *
         * @throws TransferException if no supplier can be reached or agrees, if the tables do not match, if a partition
         *     holds rows and {@link #replace} is not set, or if the file of the default secret is refused. No partition
         *     has then changed.
         */
        public Transfer start() {
            store.checkOpen();
            Closures.refuseIfInside();
            Token secret = token.orDefault(tls != null);
            DemanderSettings settings = new DemanderSettings(
                    ThreadLocalRandom.current().nextLong(),
                    tables,
                    partitions,
                    follow,
                    replace ? Mode.REPLACE : Mode.FILL,
                    maxBytesPerSecond,
                    timeoutMillis,
                    secret,
                    initializer,
                    DemanderSettings.configuredMaxBatchRows());
            Loop loop = suppliers.newLoop(tls);
            Demander demander = new Demander(store, settings, suppliers.dialers(loop), loop);
            Transfer transfer = new Transfer(loop, demander, follow);
            loop.start(demander);
            try {
                secret.warmUp(); // While the transfer's own thread dials.
                waitFor(demander.started(), Long.MAX_VALUE); // The demander keeps the deadline.
                return transfer;
            } catch (RuntimeException e) {
                transfer.close();
                throw e;
            }
        }
    }
}
