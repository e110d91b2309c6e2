package dev.shardleaf;

/**
 * A transaction wrote a key that another transaction or a plain write has changed since it began. The first to commit
 * wins, so nothing of this one was written. Run it again, as {@link Store#transact} does.
 */
public final class ConflictException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final String table;
    private final transient Object key;

    /** Creates the exception with its message, and the key that it is about. */
    public ConflictException(String message, String table, Object key) {
        super(message);
        this.table = table;
        this.key = key;
    }

    /** Returns the name of the key's table. */
    public String table() {
        return table;
    }

    /** Returns the key, or one of them if there were several. It does not survive serialisation. */
    public Object key() {
        return key;
    }
}
