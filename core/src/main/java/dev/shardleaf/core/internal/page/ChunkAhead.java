package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.memory.Memory;
import dev.shardleaf.core.internal.sync.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One of the next chunks of a pool that is growing fast. The system backs memory only when it is first touched, which can take
 * as long as filling it with rows, and would happen under the lock on free pages. So a thread takes this chunk and
 * touches it, while the writers fill the one before. No one else sees it until it is {@linkplain #claim claimed}.
 */
final class ChunkAhead {
    /** If the pool has not come for the chunk by then, it has stopped growing fast, and the chunk goes back. */
    static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final int bytes;
    private final CountDownLatch claimed = new CountDownLatch(1);
    private final Thread thread = new Thread(null, this::prepare, "shardleaf-touch", 0, false);
    private Memory.@Nullable Chunk chunk;
    private volatile boolean ready;

    ChunkAhead(int bytes) {
        this.bytes = bytes;
    }

    void start() {
        thread.setDaemon(true);
        try {
            thread.start();
        } catch (OutOfMemoryError noThread) {
            // The claim then finds no chunk.
        }
    }

    /** Returns whether the thread has touched all of the chunk. */
    boolean isReady() {
        return ready;
    }

    /** Ends the thread, however far it has got, and returns the chunk if there is one. */
    Memory.@Nullable Chunk claim() {
        claimed.countDown();
        Threads.join(thread);
        return chunk;
    }

    private void prepare() {
        Memory.Chunk fresh;
        try {
            fresh = MEMORY.allocate(bytes);
        } catch (OutOfMemoryError refused) {
            return; // The pool asks again, and reports it.
        }
        try {
            for (int offset = 0; offset < bytes && claimed.getCount() > 0; offset += Memory.CHUNK_ALIGNMENT) {
                MEMORY.putByte(fresh.address(), offset, 0);
            }
            ready = true;
            chunk = claimed.await(PATIENCE_NANOS, TimeUnit.NANOSECONDS) ? fresh : null;
        } catch (InterruptedException byStranger) {
            // The pool does without.
        } finally {
            if (chunk == null) {
                fresh.release().run();
            }
        }
    }
}
