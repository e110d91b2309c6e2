package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.RowEncoder;

/** Makes a key's next row from its current one, while the key's leaf is reserved. */
public interface RowRule {
    /**
     * Appends the key's new row or its removal to {@code next}, or nothing to leave the key as it is.
     *
     * @param position where the key stands in the unsorted batch
     * @param current holds the key's row, or none if it is absent
     */
    void apply(int position, RowList current, RowEncoder next);
}
