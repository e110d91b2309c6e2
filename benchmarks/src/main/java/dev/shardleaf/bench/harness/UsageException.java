package dev.shardleaf.bench.harness;

/** A wrong command line. The message is for the user. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }
}
