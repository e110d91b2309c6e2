package dev.shardleaf.core;

/** A {@link PageMemory} has no free page. Nothing is damaged: removals still work, and they make room. */
public final class OutOfPagesException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with a message that gives the numbers. */
    public OutOfPagesException(String message) {
        super(message);
    }
}
