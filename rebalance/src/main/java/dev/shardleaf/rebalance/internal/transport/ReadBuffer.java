package dev.shardleaf.rebalance.internal.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;

/**
 * Has a channel read into the same buffer every time, which makes no garbage and stays in the cache. That is safe only
 * while no handler keeps bytes from one read to the next, as the one for TLS does.
 */
final class ReadBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
    /** Large enough that system calls cost little. */
    static final int BYTES = 256 << 10;

    private final ByteBuf buffer = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(BYTES));

    @Override
    public ExtendedHandle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public ByteBuf allocate(ByteBufAllocator unused) {
                return buffer.clear().retain();
            }

            @Override
            public int guess() {
                return BYTES;
            }
        };
    }
}
