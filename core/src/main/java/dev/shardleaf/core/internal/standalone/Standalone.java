package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Gate;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The pages and gates of a structure that is used on its own, outside a store. Each of its public methods runs inside
 * a {@link Pass}, so that closing the structure, or its memory, waits for it.
 */
public final class Standalone {
    /** Leaves the gates when closed. */
    public static final class Pass implements AutoCloseable {
        private final Gate outer;
        private final Gate inner;

        private Pass(Gate outer, Gate inner) {
            this.outer = outer;
            this.inner = inner;
        }

        private Pass enter() {
            outer.enter();
            try {
                inner.enter();
            } catch (Throwable e) {
                outer.leave();
                throw e;
            }
            return this;
        }

        @Override
        public void close() {
            inner.leave();
            outer.leave();
        }
    }

    private final PageOwner owner;
    private final Pass reads;
    private final Pass writes;

    /** Closers take turns, or the second would go on along pages that the first has freed, and that are now someone else's. */
    private final ReentrantLock releasing = new ReentrantLock();

    public Standalone(PageMemory memory, String name) {
        PagePool pool = (PagePool) Objects.requireNonNull(memory, "memory");
        pool.readGate().checkNotClosed();
        String closedMessage = "The " + name + " is closed. Create a new one.";
        this.owner = new PageOwner(pool);
        this.reads = new Pass(pool.readGate(), new Gate(closedMessage));
        this.writes = new Pass(pool.writeGate(), new Gate(closedMessage));
    }

    public PageOwner owner() {
        return owner;
    }

    public int maxKeyBytes() {
        return Index.maxKeyBytes(owner.pool().pageSize());
    }

    public Pass read() {
        return reads.enter();
    }

    /** Lets a writer in who may wait for a closure, and so must not be inside one of this memory. */
    public Pass write() {
        Closures.admitWrite(owner.pool());
        return writes.enter();
    }

    /**
     * Lets in a writer of a free list, even from a closure. That cannot deadlock: no one waits for a closure while inside a free list's
     * gates, so a check or a close that keeps the closure out always ends. The memory's gates are never shut, only closed.
     */
    public Pass writeRows() {
        return writes.enter();
    }

    /** Like {@link #writeRows}, but returns null if the structure or its memory is closed. */
    public @Nullable Pass writeRowsIfOpen() {
        if (writes.outer.tryEnter()) {
            if (writes.inner.tryEnter()) {
                return writes;
            }
            writes.outer.leave();
        }
        return null;
    }

    /** Runs {@code check} while no writer is at work. */
    public void withoutWriters(Runnable check) {
        Closures.refuseIfInside();
        writes.outer.enter();
        try {
            writes.inner.shut();
            try {
                check.run();
            } finally {
                writes.inner.reopen();
            }
        } finally {
            writes.outer.leave();
        }
    }

    /** Waits for operations in progress, and frees the pages unless the memory has been closed already. */
    public void close() {
        Closures.refuseIfInside();
        writes.inner.close();
        reads.inner.close();
        if (writes.outer.tryEnter()) {
            releasing.lock();
            try {
                owner.releaseAll();
            } finally {
                releasing.unlock();
                writes.outer.leave();
            }
        }
    }
}
