package dev.shardleaf.rebalance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.internal.wire.Welcome;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Plays the peer of one real state machine, whose store has a table of two partitions, and says whatever it is told. */
final class ScriptedPeer implements Transport, Dialer, Scheduler {
    static final long SESSION = 1;

    private static final String TABLE = "t";
    private static final int TIMEOUT_MILLIS = 1000;
    private static final byte[] NONE = {};
    private static final TableOptions OPTIONS = TableOptions.defaults().partitions(2);
    private static final ChunkPool CHUNKS = new ChunkPool();

    final Store store = Store.builder().maxMemory(1 << 20).open();
    final Table<byte[], byte[]> table = store.table(TABLE, Codecs.BYTES, Codecs.BYTES, OPTIONS);
    private final TransferStore tables = new TransferStore(store);
    private final FrameReader reader = FrameReader.forDemander();
    private Machine machine;
    private ByteReceiver receiver;
    private String farewell = "";

    /** Returns ascending keys of one of the table's partitions. */
    static List<byte[]> keysOf(int partition) {
        return IntStream.range(0, 100)
                .mapToObj(i -> new byte[] {(byte) i})
                .filter(key -> OPTIONS.partitioner().partitionOf(key, 0, key.length, OPTIONS.partitions()) == partition)
                .toList();
    }

    /** Starts a following demander, and greets it. */
    Demander startDemander() {
        DemanderSettings settings = new DemanderSettings(
                0,
                List.of(TABLE),
                new BitSet(),
                true,
                Mode.REPLACE,
                Long.MAX_VALUE,
                TIMEOUT_MILLIS,
                Token.NONE,
                null,
                Integer.MAX_VALUE);
        Demander demander = new Demander(tables, settings, List.of(this), this);
        machine = demander;
        demander.poll();
        say(FrameType.GREETING, 0, NONE, Frames.bytesOf(new FieldWriter().putBytes(NONE)));
        return demander;
    }

    byte[] welcome() {
        Welcome welcome =
                new Welcome(TIMEOUT_MILLIS, 0, List.of(tables.find(TABLE).properties()));
        return Frames.bytesOf(welcome.writeTo(new FieldWriter().putBytes(NONE)));
    }

    void startSupplier() {
        Supplier supplier =
                new Supplier(tables, new SupplierSettings(Token.NONE, TIMEOUT_MILLIS, 1 << 20, 64), this, CHUNKS);
        machine = supplier;
        receiver = supplier.accept(this);
    }

    static byte[] hello() {
        Hello hello = new Hello(0, 1, true, true, TIMEOUT_MILLIS, 1 << 20, List.of(TABLE), new BitSet());
        return Frames.bytesOf(hello.writeTo(new FieldWriter().putBytes(NONE).putBytes(NONE)));
    }

    void say(FrameType type, long number, byte[] rows, byte[] fields) {
        receiver.received(ByteBuffer.wrap(Frames.frame(type, SESSION, number, rows, fields)));
        for (int turn = 0; turn < 10 && machine.poll() == 0; ) {
            turn++;
        }
    }

    /** Why the machine ended the connection, or empty. */
    String farewell() {
        return farewell;
    }

    @Override
    public void send(ByteBuffer bytes) {
        while (reader.read(bytes)) {
            if (reader.type() == FrameType.GOODBYE) {
                farewell = Goodbye.readFrom(reader.fields()).reason();
            }
        }
    }

    @Override
    public void lend(ByteBuffer bytes) {
        send(bytes);
    }

    @Override
    public Transport dial(ByteReceiver demander) {
        receiver = demander;
        return this;
    }

    @Override
    public String name() {
        return "script";
    }

    @Override
    public long nanos() {
        return 0;
    }

    @Override
    public void wake() {}

    @Override
    public void close() {}

    /** Stops the machine, and checks that the store is sound and has leaked nothing. */
    void finish() {
        try (store) {
            machine.close();
            store.verify();
            store.dropTable(TABLE);
            assertThat(store.stats().usedBytes()).isZero();
        }
    }
}
