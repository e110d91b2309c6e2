package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.rebalance.internal.wire.FieldReader;
import java.util.List;

/** What a partition's assigned owner tells another node. All but the first bind that node to the owner's assignment, or are ignored. */
enum Order {
    /** Report your copy. */
    ASK,
    /** Take and confirm no more writes of any other owner, and then report your copy. */
    CLAIM,
    /** The same, and no node has a copy. */
    LOST,
    /** The same as a claim, and your copy has nothing to do with mine. Keep it for your host. */
    UNRELATED,
    /** I own it. Be its backup. */
    FOLLOW,
    /** I own it. If you have a copy, stand in as a backup until the wanted ones are whole. */
    KEEP,
    /** I own it, and the wanted backups have all that you have confirmed. */
    DROP;

    private static final List<Order> BY_CODE = List.of(values());

    static Order readFrom(FieldReader in) {
        return BY_CODE.get(in.getInt("order", 0, BY_CODE.size() - 1));
    }

    int code() {
        return BY_CODE.indexOf(this);
    }

    boolean isAnswered() {
        return this == ASK || this == CLAIM || this == LOST || this == UNRELATED;
    }
}
