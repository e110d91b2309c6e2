package dev.shardleaf.internal;

import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Shows parts of an array through one read-only buffer, which it replaces only with the array. One thread at a time. */
final class LentBytes {
    private byte @Nullable [] array;
    private @Nullable ByteBuffer view;

    ByteBuffer keyOf(RowList rows, int row) {
        return lend(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }

    ByteBuffer valueOf(RowList rows, int row) {
        return lend(rows.array(), rows.valueOffset(row), rows.valueLength(row));
    }

    boolean hasLent() {
        return view != null;
    }

    private ByteBuffer lend(byte[] bytes, int offset, int length) {
        if (view == null || array != bytes) {
            view = ByteBuffer.wrap(bytes).asReadOnlyBuffer();
            array = bytes;
        }
        return view.order(ByteOrder.BIG_ENDIAN).limit(offset + length).position(offset);
    }
}
