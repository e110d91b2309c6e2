package dev.shardleaf.kafka;

import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.internals.FailedProcessingException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.StreamThread;
import org.apache.kafka.streams.state.internals.CachingKeyValueStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a store's failures reach Kafka, and what the store still does after one. Until the store is
 * closed, callers hold its monitor.
 *
 * <p>Usually a refused write changes nothing, and its exception stops the task unless the processor deals with it. In two
 * cases, going on would lose data: the application's exception handler may blame the record and skip it, and Kafka's cache
 * forgets every entry that it was flushing. There, a failure is thrown as {@link FailedProcessingException}, the one kind
 * that Kafka gives to no handler and does not retry. Someone may still catch that, so the store also takes no more writes.
 */
final class Failures {
    private final String owner;
    private final boolean handlerBlamesRecords;
    private final boolean mustStopTask;
    private final boolean global;
    private final Thread opener = Thread.currentThread();

    /** The failure that ended the store's writes. */
    private @Nullable ProcessorStateException last;

    private boolean broken;
    /** Whether the thread that opened the store has gone on using it after that failure. */
    private boolean ignored;

    /** The owner is for messages. The root is the outermost of Kafka's wrappers around the store. */
    Failures(String owner, HostSettings settings, StateStoreContext context, StateStore root) {
        this.owner = owner;
        this.handlerBlamesRecords = settings.handlerBlamesRecords();
        this.mustStopTask = handlerBlamesRecords
                || (root instanceof WrappedStateStore<?, ?, ?> wrapper
                        && wrapper.findInner(CachingKeyValueStore.class) != null);
        this.global = context.taskId().partition() < 0;
    }

    /** Notes a failure, and returns what to throw for it. */
    RuntimeException note(RuntimeException failure) {
        // A global store that lacks a row would give wrong answers to every task.
        broken = failure instanceof BrokenStoreException || (global && mustStopTask);
        if (!broken && !mustStopTask) {
            return failure;
        }
        last = failure instanceof ProcessorStateException explained
                ? explained
                : new ProcessorStateException(owner + " has failed: " + failure.getMessage(), failure);
        return report(last);
    }

    /** Returns whether reads are refused too. */
    boolean isBroken() {
        return broken;
    }

    boolean isGlobal() {
        return global;
    }

    /**
     * Returns false after a failure, when the offsets may be past a write that was refused and the last ones must stay.
     *
     * <p>A global thread commits as it dies, and if that throws, Kafka drops the first failure and starts the tasks. So a
     * global store throws only if its failure was ignored, as Kafka does while it reprocesses the topic, and only once.
     */
    boolean allowCommit() {
        if (last != null && (global ? ignored : broken)) {
            ignored = false;
            throw reportAgain(last);
        }
        return last == null;
    }

    void checkReadable() {
        if (broken) {
            checkWritable();
        }
    }

    void checkWritable() {
        if (last != null) {
            ignored |= Thread.currentThread() == opener;
            throw reportAgain(last);
        }
    }

    /** Returns what to throw when the store is used after its close. A query can look it up again, and a task cannot. */
    RuntimeException closed(String message) {
        var closed = new InvalidStateStoreException(message);
        return wouldSkipARecord() ? new FailedProcessingException(message, null, closed) : closed;
    }

    /**
     * Returns whether the caller must not be told that the store is closed. A global thread that fails closes its stores
     * while tasks still read them, and Kafka's cache would then throw an exception of its own, which the handler gets.
     */
    boolean mustHideClose() {
        return global && wouldSkipARecord();
    }

    private boolean wouldSkipARecord() {
        Thread caller = Thread.currentThread();
        return handlerBlamesRecords && (caller == opener || caller instanceof StreamThread);
    }

    private RuntimeException reportAgain(ProcessorStateException failure) {
        return report(new ProcessorStateException(failure.getMessage(), failure));
    }

    private RuntimeException report(ProcessorStateException failure) {
        return mustStopTask ? new FailedProcessingException(failure.getMessage(), null, failure) : failure;
    }
}
