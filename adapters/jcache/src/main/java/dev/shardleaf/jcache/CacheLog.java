package dev.shardleaf.jcache;

import org.jspecify.annotations.Nullable;

/** For what goes wrong where no caller can be told. */
final class CacheLog {
    private static final System.Logger LOGGER = System.getLogger(CacheLog.class.getPackageName());

    private CacheLog() {}

    static void warn(String message, @Nullable Throwable cause) {
        LOGGER.log(System.Logger.Level.WARNING, message, cause);
    }

    /** Closes a loader, writer, policy, listener or filter, if it can be closed. */
    static void closeOrWarn(@Nullable Object resource) {
        if (resource instanceof AutoCloseable closeable) {
            try {
                closeable.close();
            } catch (Exception e) {
                warn("A " + resource.getClass().getName() + " could not be closed.", e);
            }
        }
    }
}
