package dev.shardleaf.core.internal.alert;

import java.lang.System.Logger.Level;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells the operator of trouble that no caller may hear of, and of its end. Nothing is said while all is well. It goes to
 * SLF4J if the program has that, and else to {@link System#getLogger}, so that no warning is lost. No method throws.
 */
public enum Alerts {
    STORE,
    DURABILITY,
    TRANSFER,
    SUPPLY;

    private final String loggerName = "dev.shardleaf." + name().toLowerCase(Locale.ROOT);

    /** Says that earlier trouble is over, or was put right. */
    public void info(String message) {
        log(Level.INFO, message, null);
    }

    public void warn(String message) {
        log(Level.WARNING, message, null);
    }

    /** The cause's stack trace is logged too. */
    public void warn(String message, @Nullable Throwable cause) {
        log(Level.WARNING, message, cause);
    }

    /** Says that something has stopped for good. */
    public void error(String message, @Nullable Throwable cause) {
        log(Level.ERROR, message, cause);
    }

    private void log(Level level, String message, @Nullable Throwable cause) {
        try {
            // A table's name or a peer's words must not forge a line, or drive a terminal.
            String line = message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
            try {
                Slf4j.log(loggerName, level, line, cause);
            } catch (LinkageError noSlf4j) {
                System.getLogger(loggerName).log(level, line, cause);
            }
        } catch (Throwable e) {
            // The caller is dealing with a failure already, and must live to finish that.
        }
    }

    /** A class of its own, so that only this one fails to link. */
    private static final class Slf4j {
        static void log(String loggerName, Level level, String line, @Nullable Throwable cause) {
            org.slf4j.Logger logger = LoggerFactory.getLogger(loggerName);
            switch (level) {
                case ERROR -> logger.error(line, cause);
                case WARNING -> logger.warn(line, cause);
                default -> logger.info(line, cause);
            }
        }
    }
}
