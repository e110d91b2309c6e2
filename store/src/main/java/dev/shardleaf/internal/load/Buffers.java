package dev.shardleaf.internal.load;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.WriteScope;
import java.util.List;

/** A queue's two buffers: callers fill one while the queue's thread writes the other. Guarded by the queue's lock. */
final class Buffers {
    final Groups groups = new Groups();
    WriteScope filling = WriteScope.unacknowledged();
    WriteScope writing = WriteScope.unacknowledged();

    /** Makes the filling buffer the one to write. Groups that have not ended may stay behind, up to so many bytes. */
    void swap(boolean grouped, long maxWaitingBytes) {
        WriteScope full = filling;
        filling = writing;
        writing = full;
        if (grouped) {
            groups.cut(writing, filling, maxWaitingBytes);
        } else {
            groups.dismiss(writing);
        }
    }

    /** Appends the keys of the rows that have not been applied. */
    void addUnwritten(RowBuffer keys) {
        for (WriteScope batch : List.of(writing, filling)) {
            for (int row = 0; row < batch.rows().size(); row++) {
                if (!batch.isApplied(row)) {
                    keys.addRemoval(batch.rows(), row);
                }
            }
        }
    }

    long heapBytes() {
        return filling.heapBytes() + writing.heapBytes() + groups.heapBytes();
    }

    long peakBytes(RawTable table) {
        return filling.peakBytes(table) + writing.peakBytes(table) + groups.heapBytes();
    }
}
