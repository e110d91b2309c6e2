package dev.shardleaf.internal.records;

/** Says why bytes are not a record's. {@link RecordForm} adds which record's, and the cure. */
final class MalformedRecordException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedRecordException(String reason) {
        super(reason);
    }
}
