package dev.shardleaf.rebalance.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;

/** A transport over a netty channel. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught, and a failed close is no news.
final class NettyTransport implements Transport {
    private final Channel channel;

    NettyTransport(Channel channel) {
        this.channel = channel;
    }

    void deliverTo(ByteReceiver receiver) {
        channel.pipeline().addLast(new Inbound(receiver));
    }

    @Override
    public void send(ByteBuffer bytes) {
        channel.write(channel.alloc().ioBuffer(bytes.remaining()).writeBytes(bytes), channel.voidPromise());
        flush();
    }

    @Override
    public void lend(ByteBuffer bytes) {
        channel.write(Unpooled.wrappedBuffer(bytes), channel.voidPromise());
    }

    @Override
    public void flush() {
        channel.flush();
        if (channel.isActive() && channel.bytesBeforeWritable() > MAX_PENDING_BYTES) {
            channel.close();
        }
    }

    @Override
    public void close() {
        if (channel.isActive()) {
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            channel.eventLoop().schedule(() -> channel.close(), LINGER_MILLIS, MILLISECONDS);
        } else if (channel.isRegistered()) {
            channel.close();
        }
    }

    private static final class Inbound extends ChannelInboundHandlerAdapter {
        private final ByteReceiver receiver;

        Inbound(ByteReceiver receiver) {
            this.receiver = receiver;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            try {
                receiver.received(
                        bytes.nioBufferCount() == 1
                                ? bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes())
                                : bytes.nioBuffer());
            } finally {
                bytes.release();
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            disconnect(context, Reasons.CLOSED_BY_PEER);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            disconnect(context, Reasons.of(cause));
            context.close();
        }

        /** Netty reports a failed write from inside it, when the machine is in the middle of a step. */
        private void disconnect(ChannelHandlerContext context, String reason) {
            context.executor().execute(() -> receiver.disconnected(reason));
        }
    }
}
