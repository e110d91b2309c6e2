package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.Store;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/**
 * Feeds supply messages for a table's partition 0 through the demander's own steps, with no connection: the checksum,
 * the checks and the preloader. It leaves out only the numbering and the acknowledgement. It is in the
 * demander's package because those steps are not public.
 */
public final class MessageDriver implements AutoCloseable {
    private static final ChunkPool CHUNKS = new ChunkPool();

    private final FrameReader reader = FrameReader.forDemander();
    private final Copies copies;
    private final DemandSession session;
    private final CatchUp catchUp = new CatchUp();
    private final Handoff handoff;

    /** Makes the partition {@code MOVING}. Rows are stored in batches of at most {@code maxBatchRows}. */
    public MessageDriver(Store store, String table, int maxBatchRows) {
        BitSet first = BitSet.valueOf(new byte[] {1});
        copies = new Copies(List.of(Objects.requireNonNull(new TransferStore(store).find(table))));
        copies.open(first, Mode.FILL);
        handoff = new Handoff(copies, catchUp);
        ProgressMeter meter = new ProgressMeter(System::nanoTime);
        DemanderSettings settings = new DemanderSettings(
                0,
                List.of(table),
                first,
                false,
                Mode.FILL,
                Long.MAX_VALUE,
                Integer.MAX_VALUE,
                Token.NONE,
                null,
                maxBatchRows);
        session = new DemandSession(0, copies, settings, meter, (copy, reason, wasRefused) -> {
            throw new IllegalStateException(reason);
        });
        session.demandMore();
        handle(encode(
                new RowBuffer(),
                new FieldWriter().section(SectionKind.BEGIN, 0, 0, 0).value(0).value(0)));
    }

    /** Returns one message of these rows, which must ascend. */
    public static ByteBuffer encode(RowBatch rows) {
        return encode((RowBuffer) rows, new FieldWriter().section(SectionKind.ROWS, 0, 0, rows.size()));
    }

    private static ByteBuffer encode(RowBuffer rows, FieldWriter sections) {
        SupplyFrame frame = new SupplyFrame(CHUNKS);
        frame.addRows(rows.array(), 0, rows.bytes());
        frame.close(sections);
        frame.stamp(0, 0);
        ByteBuffer message = ByteBuffer.allocate(frame.bytes());
        for (int i = 0; i < frame.chunkCount(); i++) {
            message.put(frame.chunk(i));
        }
        frame.release();
        return message.flip();
    }

    /** Handles a message whose keys follow those of the last one. The buffer's position is left as it was. */
    public void handle(ByteBuffer message) {
        int start = message.position();
        if (!reader.read(message)) {
            throw new IllegalArgumentException("The message is cut short.");
        }
        message.position(start);
        session.checkAndApply(reader, catchUp, handoff);
    }

    /** Makes the copy {@code OWNING}, so that it can be read. */
    public void complete() {
        session.own(copies.get(0));
    }

    /** Drops the copy, unless it is complete. */
    @Override
    public void close() {
        copies.abandon();
    }
}
