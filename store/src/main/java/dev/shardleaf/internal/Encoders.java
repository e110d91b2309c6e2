package dev.shardleaf.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.encoding.RowEncoder;

/** Lends encoders with buffers of their own. They are far lighter than scopes, which matters when many threads wait. */
final class Encoders {
    private static final int KEPT_BYTES = 256 << 10;

    private final ScratchPool<RowEncoder> pool = new ScratchPool<>(() -> new RowEncoder(new RowBuffer()));

    RowEncoder borrow() {
        return pool.borrow();
    }

    void giveBack(RowEncoder encoder) {
        if (encoder.rows().array().length <= KEPT_BYTES) {
            encoder.rows().clear();
            pool.giveBack(encoder);
        }
    }
}
