package dev.shardleaf.kafka;

import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/** A failure after which the store's rows cannot be trusted, so that it serves nothing until it is opened again. */
final class BrokenStoreException extends ProcessorStateException {
    private static final long serialVersionUID = 1;

    /** Kafka uses the message as a format string, and a path in it may have a percent sign. */
    BrokenStoreException(String message, @Nullable Throwable cause) {
        super(message.replace("%", "%%"), cause);
    }
}
