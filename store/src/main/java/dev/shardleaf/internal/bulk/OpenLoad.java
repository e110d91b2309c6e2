package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PendingRows;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.threads.Crew;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A bulk load from its start to its end, whichever that is: a commit, a failure, a rollback or a drop. Thread-safe. */
public final class OpenLoad implements PendingRows {
    final RawTable table;

    private final Repeats repeats;
    private final AtomicReferenceArray<PartitionLoad> shares;
    private final AtomicInteger openFeeders = new AtomicInteger();

    /** Feeders hold the read lock. Whatever ends the load holds the write lock. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private volatile boolean ended;

    public OpenLoad(RawTable table, OnDuplicate onDuplicate) {
        table.checkCanPlaceKeys();
        table.journal().pace();
        Closures.admitWrite(table.pool());
        table.checkOpen();
        this.table = table;
        this.repeats = new Repeats(onDuplicate);
        this.shares = new AtomicReferenceArray<>(table.partitionCount());
        table.pendingRows().add(this);
    }

    public Feeder newFeeder() {
        Closures.admitWrite(table.pool());
        lock.readLock().lock();
        try {
            checkOpen();
            var feeder = new Feeder(this);
            openFeeders.incrementAndGet();
            return feeder;
        } finally {
            lock.readLock().unlock();
        }
    }

    public long commit(int threads) {
        table.listeners().pace();
        table.room().removeExpired(); // Once the partitions are held, no row can go to make room.
        long bytes =
                usedShares().stream().mapToLong(share -> share.heap.rowBytes()).sum();
        long[] changedKeys = {0};
        table.journal().runLoad(bytes, () -> changedKeys[0] = commitInGate(threads));
        return changedKeys[0];
    }

    private long commitInGate(int threads) {
        table.enterWrite();
        lock.writeLock().lock();
        try {
            checkOpen();
            if (openFeeders.get() > 0) {
                throw new IllegalStateException(
                        "%d of the load's writers are open, and may still hold rows. Close them before the commit."
                                .formatted(openFeeders.get()));
            }
            return commitAndEnd(threads);
        } finally {
            lock.writeLock().unlock();
            table.leaveWrite();
        }
    }

    /** Rolls the load back, unless it has ended. A closed store has freed the pages already. */
    public void discard() {
        if (table.pool().writeGate().tryEnter()) {
            try {
                release();
            } finally {
                table.leaveWrite();
            }
        }
    }

    @Override
    public void release() {
        lock.writeLock().lock();
        try {
            if (!ended && !table.pool().isStopped()) {
                ended = true;
                usedShares().forEach(PartitionLoad::release);
                table.pendingRows().remove(this);
            }
        } catch (Error e) {
            throw table.pool().stop(e);
        } finally {
            lock.writeLock().unlock();
        }
    }

    @Override
    public long verify() {
        return usedShares().stream().mapToLong(PartitionLoad::verify).sum();
    }

    boolean isOpen() {
        return !ended && failure.get() == null && table.isOpen();
    }

    void checkOpen() {
        table.checkOpen();
        Throwable thrown = failure.get();
        if (thrown != null) {
            throw Crew.rethrow(thrown);
        }
        if (ended) {
            throw new IllegalStateException("The bulk load has ended. Start a new one.");
        }
    }

    /** Lets a feeder store a batch. If that fails, the batch is partly stored, so the whole load ends. */
    void feed(Runnable work) {
        table.enterWrite();
        try {
            if (!tryFeed(work)) {
                release();
                checkOpen();
            }
        } finally {
            table.leaveWrite();
        }
    }

    /** Ends the load, because a feeder has accepted rows that it cannot store. */
    void fail(Throwable cause) {
        noteFailure(cause);
        discard();
    }

    void feederClosed() {
        openFeeders.decrementAndGet();
    }

    PartitionLoad share(int number) {
        PartitionLoad share = shares.get(number);
        if (share == null) {
            LocalPartition partition = table.partition(number);
            partition.checkOwning("bulk loaded"); // The commit checks again; this spares the user the wait.
            boolean hashed = table.order().isHashed();
            shares.compareAndSet(
                    number, null, hashed ? new HashLoad(partition, repeats) : new TreeLoad(partition, repeats));
            share = shares.get(number);
        }
        return share;
    }

    private boolean tryFeed(Runnable work) {
        lock.readLock().lock();
        try {
            if (!isOpen()) {
                return false;
            }
            work.run();
            if (table.budget().isLimited()) {
                LoadCommit.checkCanFitBound(table, usedShares());
            }
            return true;
        } catch (Throwable e) {
            noteFailure(e instanceof Error error ? table.pool().stop(error) : e);
            return false;
        } finally {
            lock.readLock().unlock();
        }
    }

    private void noteFailure(Throwable cause) {
        failure.compareAndSet(null, cause instanceof OutOfPagesException full ? table.full(full) : cause);
    }

    private long commitAndEnd(int threads) {
        try {
            return new LoadCommit(table, repeats, usedShares(), threads).run();
        } catch (OutOfPagesException e) {
            throw table.full(e);
        } catch (Error e) {
            throw table.pool().stop(e);
        } finally {
            release();
        }
    }

    private List<PartitionLoad> usedShares() {
        return IntStream.range(0, shares.length())
                .mapToObj(shares::get)
                .filter(Objects::nonNull)
                .toList();
    }
}
