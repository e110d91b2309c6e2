package dev.shardleaf.internal.partition;

import dev.shardleaf.internal.journal.Journal;
import java.util.Arrays;
import java.util.List;

/**
 * Says that no other writer is in some partitions. Whatever changes a partition's state, data or hooks holds one, and so do a commit and
 * a bulk load. Readers go on. The thread that acquires it closes it.
 *
 * <p>It first waits for the writers of all the partitions, and only then takes their turns. One of those writers may be waiting for room
 * that has to be made in another of the partitions, and that needs its turn.
 */
public final class ExclusiveLock implements AutoCloseable {

    private final LocalPartition[] partitions;
    private int shut;
    private int turns;

    private ExclusiveLock(List<LocalPartition> wanted) {
        partitions = wanted.toArray(new LocalPartition[0]);
        if (partitions.length > 1) {
            Arrays.sort(partitions, ExclusiveLock::compare);
        }
    }

    /** The caller is inside the write gate. */
    public static ExclusiveLock acquire(List<LocalPartition> partitions) {
        ExclusiveLock lock = new ExclusiveLock(partitions);
        try {
            lock.waitForAll();
            return lock;
        } catch (Throwable e) {
            lock.close();
            throw e;
        }
    }

    /**
     * Enters the write gate, and runs a change with the lock held and the tables open. An error stops the store. The change may call this
     * again for one of the partitions.
     */
    public static void run(List<LocalPartition> partitions, Runnable change) {
        LocalPartition first = partitions.get(0);
        if (first.locks.exclusiveHolder == Thread.currentThread()) {
            change.run();
            return;
        }
        first.table().enterWrite();
        try (ExclusiveLock lock = acquire(partitions)) {
            for (LocalPartition partition : lock.partitions) {
                partition.table().checkOpen();
            }
            lock.runOrStop(change);
        } finally {
            first.table().leaveWrite();
        }
    }

    /** Like {@link #run}, for changes of state, which survive a crash together or not at all. */
    public static void runAtomically(List<LocalPartition> partitions, Runnable change) {
        Journal journal = partitions.get(0).table().journal();
        run(partitions, () -> {
            journal.admit(partitions.size());
            if (partitions.size() == 1) {
                change.run();
            } else {
                journal.atomically(change);
            }
        });
    }

    /** Like {@link #runAtomically}, and they are synced when this returns. */
    public static void runDurably(List<LocalPartition> partitions, Runnable change) {
        runAtomically(partitions, change);
        partitions.get(0).table().journal().sync();
    }

    /** Like {@link #run}, for a caller who is inside the write gate. The tables may have been dropped. */
    public static void runInsideGate(List<LocalPartition> partitions, Runnable change) {
        try (ExclusiveLock lock = acquire(partitions)) {
            lock.runOrStop(change);
        }
    }

    private void runOrStop(Runnable change) {
        try {
            change.run();
        } catch (Error e) {
            throw partitions[0].table().pool().stop(e);
        }
    }

    @Override
    public void close() {
        while (turns > 0) {
            PartitionLocks locks = partitions[--turns].locks;
            locks.exclusiveHolder = null;
            locks.turn().unlock();
        }
        while (shut > 0) {
            partitions[--shut].locks.pins.reopen();
        }
    }

    /** A batch pins the partitions of one table by their numbers, so this order rules out a deadlock. */
    private static int compare(LocalPartition a, LocalPartition b) {
        int byName = a.table().name().compareTo(b.table().name());
        return byName != 0 ? byName : a.number() - b.number();
    }

    @SuppressWarnings("LockNotBeforeTry")
    private void waitForAll() {
        for (; shut < partitions.length; shut++) {
            partitions[shut].locks.pins.shut();
        }
        for (; turns < partitions.length; turns++) {
            partitions[turns].locks.turn().lock();
            partitions[turns].locks.exclusiveHolder = Thread.currentThread();
        }
    }
}
