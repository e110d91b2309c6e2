package dev.shardleaf.rebalance.internal.wire;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Direct buffers of one frame each. Sockets write them without a further copy, and frames that wait for their
 * acknowledgement stay off the heap. Thread-safe.
 */
public final class ChunkPool {
    private final ArrayDeque<ByteBuffer> idle = new ArrayDeque<>();

    ByteBuffer take() {
        ByteBuffer chunk;
        synchronized (this) {
            chunk = idle.pollLast(); // The last one back is the likeliest to be in a cache.
        }
        return chunk == null ? ByteBuffer.allocateDirect(FrameHeader.FRAME_BYTES) : chunk.clear();
    }

    synchronized void give(ByteBuffer chunk) {
        idle.addLast(chunk);
    }

    /** Leaves all but {@code chunks} idle buffers to the garbage collector. */
    public synchronized void trimTo(int chunks) {
        while (idle.size() > chunks) {
            idle.removeFirst();
        }
    }
}
