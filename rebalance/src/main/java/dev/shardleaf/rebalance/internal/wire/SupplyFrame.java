package dev.shardleaf.rebalance.internal.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * An outgoing SUPPLY frame, in one pooled chunk or, for a huge row, several. It is given its rows, closed with its
 * sections, stamped with its number, sent as often as it takes, and released.
 */
public final class SupplyFrame {
    private final ChunkPool pool;
    private final List<ByteBuffer> chunks = new ArrayList<>(1);
    private int rowBytes;
    private int fieldBytes;

    public SupplyFrame(ChunkPool pool) {
        this.pool = pool;
        chunks.add(pool.take().position(FrameHeader.BYTES));
    }

    public void addRows(byte[] rows, int offset, int length) {
        append(rows, offset, length);
        rowBytes += length;
    }

    public void close(FieldWriter sections) {
        fieldBytes = sections.size();
        append(sections.array(), FrameHeader.BYTES, fieldBytes);
    }

    private void append(byte[] source, int offset, int length) {
        for (int done = 0; done < length; ) {
            ByteBuffer last = chunks.get(chunks.size() - 1);
            if (last.hasRemaining()) {
                int part = Math.min(length - done, last.remaining());
                last.put(source, offset + done, part);
                done += part;
            } else {
                chunks.add(pool.take());
            }
        }
    }

    /**
     * Completes the header. This is not part of {@link #close}, so that a store's writer who fills a frame does not pay
     * for it.
     */
    public void stamp(long session, long number) {
        CRC32C crc = new CRC32C();
        for (int i = 0; i < chunks.size(); i++) {
            crc.update(chunks.get(i).flip().position(i == 0 ? FrameHeader.BYTES : 0));
        }
        new FrameHeader()
                .write(chunks.get(0), FrameType.SUPPLY, session, number, rowBytes, fieldBytes, (int) crc.getValue());
    }

    public int rowBytes() {
        return rowBytes;
    }

    public int bytes() {
        return FrameHeader.BYTES + rowBytes + fieldBytes;
    }

    /** Also the number of credits that the frame takes. */
    public int chunkCount() {
        return chunks.size();
    }

    /** A view of one part of the stamped frame, good until {@link #release}. */
    public ByteBuffer chunk(int index) {
        return chunks.get(index).duplicate().rewind();
    }

    public void release() {
        for (int i = 0; i < chunks.size(); i++) {
            pool.give(chunks.get(i));
        }
        chunks.clear();
    }
}
