package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.row.LatestRows;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds versions to the queues of layers, as {@link LayerWriter} adds them to their pages. Guarded by its history's lock. */
final class QueueWriter {
    private static final int KEPT_BYTES = 128 << 10;

    private final VersionEncoder encoder = new VersionEncoder();
    private final RowBuffer oldRow = new RowBuffer();

    /** Queues the old version of a key whose row, at {@code link} or none, is about to become {@code next}, or be removed for null. */
    void add(Layer layer, RowReader rows, long link, @Nullable RowList next, int row) {
        encode(rows, link, next, row, layer.queue.rows());
        joinWithQueued(layer.queue);
    }

    private void encode(RowReader rows, long link, @Nullable RowList next, int row, RowBuffer queue) {
        if (link == Link.NONE) {
            encoder.addAbsent(Objects.requireNonNull(next), row, queue);
            return;
        }
        Damage.check(rows.read(link, oldRow), "an entry links to no row", link);
        if (next == null) {
            encoder.addWhole(oldRow, 0, queue);
        } else {
            encoder.addChange(oldRow, next, row, queue);
        }
        oldRow.clearAndShrink(KEPT_BYTES);
    }

    /** If the key of the version just queued had one already, leaves it a single version that restores the earlier row. */
    private void joinWithQueued(LatestRows queue) {
        int earlier = queue.indexIfNew();
        if (earlier != LatestRows.NONE) {
            RowBuffer rows = queue.rows();
            if (Version.isPatch(rows, earlier)) {
                encoder.addBoth(rows, earlier, rows, rows.size() - 1, oldRow);
            }
            rows.truncate(rows.size() - 1);
            rows.addAll(oldRow);
            queue.index();
            oldRow.clearAndShrink(KEPT_BYTES);
        }
    }
}
