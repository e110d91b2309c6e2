package dev.shardleaf.internal.transfer;

/** A supplier's table or row does not fit this store. The message is a clause, for a transfer to report. */
public final class MismatchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MismatchException(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
