package dev.shardleaf;

/** A value does not fit the buffer that was given for it. The buffer is unchanged. */
public final class BufferTooSmallException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final int neededBytes;

    /** Creates the exception from the value's length and the buffer's room. */
    public BufferTooSmallException(int neededBytes, int remainingBytes) {
        super("The value is %,d bytes, and the buffer has room for %,d. Pass a larger one."
                .formatted(neededBytes, remainingBytes));
        this.neededBytes = neededBytes;
    }

    /** Returns the value's length. A writer may have changed it by the time that you ask again. */
    public int neededBytes() {
        return neededBytes;
    }
}
