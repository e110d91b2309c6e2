package dev.shardleaf.bench.rebalance;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Setting;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The machine's limit: keys and values lie packed in one block, and one socket copies it into fresh memory, with no
 * checksum and no index. The memory comes straight from malloc, since a direct buffer would first be zeroed.
 */
final class SocketNode implements Node {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private final Dataset dataset;
    private final int bytes;
    private final Object unsafe;
    private long address;
    private ByteBuffer block = ByteBuffer.allocate(0);

    SocketNode(Dataset dataset) throws ReflectiveOperationException {
        long payload = dataset.payloadBytes();
        if (payload > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("The bare socket copies at most 2 GiB. Leave it out of --contenders.");
        }
        this.dataset = dataset;
        bytes = (int) payload;
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = field.get(null);
    }

    static List<String> jvmFlags() {
        var flags = new ArrayList<>(Setting.jvmFlags("1g"));
        flags.add("--add-opens=java.base/java.nio=ALL-UNNAMED");
        return flags;
    }

    @Override
    public int supply(Dataset entries) throws IOException {
        allocate();
        entries.forEach((key, value) -> block.putLong(key).put(value));
        ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(HOST, 0));
        new Thread(() -> Forked.run(() -> serve(server))).start();
        return server.socket().getLocalPort();
    }

    private void serve(ServerSocketChannel server) throws IOException {
        while (server.isOpen()) {
            try (SocketChannel demander = server.accept()) {
                demander.read(ByteBuffer.allocate(1));
                for (block.clear(); block.hasRemaining(); ) {
                    demander.write(block);
                }
            }
        }
    }

    @Override
    public Duration demand(int supplierPort) throws IOException {
        allocate(); // Touches nothing.
        try (SocketChannel supplier = SocketChannel.open(new InetSocketAddress(HOST, supplierPort))) {
            long start = System.nanoTime();
            supplier.write(ByteBuffer.allocate(1));
            while (block.hasRemaining()) {
                if (supplier.read(block) < 0) {
                    throw new EOFException("The supplier stopped " + block.remaining() + " bytes short.");
                }
            }
            return Duration.ofNanos(System.nanoTime() - start);
        }
    }

    @Override
    public void forEachLocal(BiConsumer<Long, byte[]> action) {
        for (block.clear(); block.hasRemaining(); ) {
            long key = block.getLong();
            byte[] value = new byte[dataset.valueSizes().sizeOf(key)];
            block.get(value);
            action.accept(key, value);
        }
    }

    @Override
    public long usedBytes() {
        return bytes;
    }

    @Override
    public void stop() {
        block = ByteBuffer.allocate(0);
        try {
            unsafe.getClass().getMethod("freeMemory", long.class).invoke(unsafe, address);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK cannot free raw memory.", e);
        }
    }

    private void allocate() {
        try {
            address = (long)
                    unsafe.getClass().getMethod("allocateMemory", long.class).invoke(unsafe, (long) bytes);
            Constructor<?> wrap = Class.forName("java.nio.DirectByteBuffer")
                    .getDeclaredConstructor(long.class, Runtime.version().feature() >= 21 ? long.class : int.class);
            wrap.setAccessible(true);
            block = (ByteBuffer) wrap.newInstance(address, bytes);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK gives no raw memory. Leave socket out of --contenders.", e);
        }
    }
}
