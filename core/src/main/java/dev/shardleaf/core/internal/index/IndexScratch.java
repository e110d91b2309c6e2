package dev.shardleaf.core.internal.index;

import dev.shardleaf.core.internal.row.KeyOrder;
import org.jspecify.annotations.Nullable;

/** One {@link IndexAccess} for each kind of index, made on first use. Reusable, for one thread at a time. */
public final class IndexScratch {
    private final @Nullable IndexAccess[] byOrder = new IndexAccess[KeyOrder.values().length];

    @SuppressWarnings("EnumOrdinal") // An EnumMap, without its two extra loads.
    public IndexAccess of(Index index) {
        IndexAccess access = byOrder[index.order().ordinal()];
        if (access == null) {
            access = index.newAccess();
            byOrder[index.order().ordinal()] = access;
        }
        return access;
    }
}
