package dev.shardleaf.rebalance.internal.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** Puts TLS on a channel. Each side checks the other's certificate. */
final class NettyTls {
    private NettyTls() {}

    static void addServer(Channel channel, SSLContext context) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(true);
        channel.pipeline().addLast(new SslHandler(engine));
    }

    static void addClient(Channel channel, SSLContext context, InetSocketAddress server) {
        SSLEngine engine = context.createSSLEngine(server.getHostString(), server.getPort());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS"); // The certificate must name the host that was dialled.
        engine.setSSLParameters(parameters);
        SslHandler tls = new SslHandler(engine);
        channel.pipeline().addLast(tls, new EarlyHangUp(tls));
    }

    /** A TLS client takes a plain greeting for the start of an SSL 2 record, so all that it notices is that the peer hangs up. */
    private static final class EarlyHangUp extends ChannelInboundHandlerAdapter {
        private final SslHandler tls;

        EarlyHangUp(SslHandler tls) {
            this.tls = tls;
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (!tls.handshakeFuture().isSuccess()) {
                context.fireExceptionCaught(new SSLException(Reasons.CLOSED_BY_PEER + "; does only one side use TLS?"));
            }
            context.fireChannelInactive();
        }
    }
}
