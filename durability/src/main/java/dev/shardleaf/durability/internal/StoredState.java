package dev.shardleaf.durability.internal;

/**
 * The states that a partition can come back in. One that was being received has the state of its last complete rows.
 */
public enum StoredState {
    OWNING(1),
    BACKUP(2),
    RENTING(3),
    EVICTED(4);

    final int code;

    StoredState(int code) {
        this.code = code;
    }

    static StoredState of(long code) {
        for (StoredState state : values()) {
            if (state.code == code) {
                return state;
            }
        }
        throw new IllegalArgumentException("there is no partition state " + code);
    }
}
