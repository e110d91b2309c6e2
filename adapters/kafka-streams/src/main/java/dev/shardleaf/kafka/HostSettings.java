package dev.shardleaf.kafka;

import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LogAndFailProcessingExceptionHandler;
import org.apache.kafka.streams.processor.StateStoreContext;

/**
 * What a store must know of the application that opens it.
 *
 * @param exactlyOnce whether rows that were never committed must not outlive the store
 * @param transactionalStores whether Kafka then commits the store with each transaction, and leaves rolling back to it
 * @param queriesReadCommitted whether that is the isolation level of every query that does not choose one
 * @param handlerBlamesRecords whether an exception in a processor may have its record skipped, or sent to a dead letter queue
 * @param changelogHasPositions whether changelog records tell which input they came from
 * @param onlyWantsOffsets whether this is the look that a starting instance takes at each store on its disk. If that is
 *     misjudged, rows are only loaded earlier or later than they might be.
 * @param minRewriteBytes the size up to which a log is never rewritten
 */
record HostSettings(
        boolean exactlyOnce,
        boolean transactionalStores,
        boolean queriesReadCommitted,
        boolean handlerBlamesRecords,
        boolean changelogHasPositions,
        boolean onlyWantsOffsets,
        long minRewriteBytes) {
    /** For tests, which need rewrites after a few rows. */
    static final String MIN_REWRITE_BYTES_CONFIG = "__shardleaf.min.rewrite.bytes__";

    static HostSettings of(StateStoreContext context) {
        Map<String, Object> config = context.appConfigs();
        return new HostSettings(
                is(config, StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2),
                is(config, StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, "true"),
                is(config, StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG, "READ_COMMITTED"),
                handlerBlamesRecords(config),
                is(config, StreamsConfig.InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, "true"),
                context.getClass().getSimpleName().equals("StartupContext"),
                config.get(MIN_REWRITE_BYTES_CONFIG) instanceof Long bytes ? bytes : 16 << 20);
    }

    /** Returns whether Kafka commits a running store at all. If not, it expects no rows after a crash. */
    boolean commitsWhileRunning() {
        return !exactlyOnce || transactionalStores;
    }

    private static boolean handlerBlamesRecords(Map<String, Object> config) {
        Object handler = config.get(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG);
        return (handler != null && !handler.equals(LogAndFailProcessingExceptionHandler.class))
                || config.get(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG) != null;
    }

    private static boolean is(Map<String, Object> config, String name, String value) {
        return String.valueOf(config.get(name)).trim().equalsIgnoreCase(value);
    }
}
