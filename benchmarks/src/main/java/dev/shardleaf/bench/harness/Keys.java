package dev.shardleaf.bench.harness;

/** Random 8-byte keys that are computed, not stored, so that the harness adds no cache miss of its own. */
public final class Keys {
    private Keys() {}

    /** Returns the key of the entry with this index. Each step of the mix can be undone, so no two keys are equal. */
    public static long at(long index) {
        long bits = index * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 32)) * 0xD6E8FEB86659FD93L;
        bits = (bits ^ (bits >>> 32)) * 0xD6E8FEB86659FD93L;
        return bits ^ (bits >>> 32);
    }

    /**
     * Returns a random number below the bound, always the same for one draw. Reads and overwrites pick their index this
     * way: in the order of loading, they would find their rows side by side.
     */
    public static int pick(long draw, int bound) {
        return (int) (((at(~draw) >>> 32) * bound) >>> 32);
    }
}
