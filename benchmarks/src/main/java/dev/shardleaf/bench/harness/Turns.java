package dev.shardleaf.bench.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lets contenders alternate, so that a drift in the machine's speed favours none of them. */
public final class Turns {
    private Turns() {}

    /** Returns the contenders in their order for this round. Each round starts one contender further on. */
    public static <T> List<T> of(List<T> contenders, int round) {
        var order = new ArrayList<>(contenders);
        Collections.rotate(order, -round);
        return order;
    }
}
