package dev.shardleaf.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.logging.LogManager;

/**
 * Makes what the library logs one line each on standard error. It is the configuration class of {@code java.util.logging},
 * so that a command with nothing to log does not pay for starting that.
 */
public final class LogSetup {
    private static final String CLASS_PROPERTY = "java.util.logging.config.class";

    /** A command reports on its own transfers itself. */
    private static final String SETTINGS = """
            handlers = java.util.logging.ConsoleHandler
            java.util.logging.ConsoleHandler.encoding = UTF-8
            java.util.logging.SimpleFormatter.format = shardleaf: %5$s%6$s%n
            dev.shardleaf.transfer.level = SEVERE
            """;

    public LogSetup() throws IOException {
        LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(SETTINGS.getBytes(UTF_8)));
    }

    /** Does nothing if the user has configured logging. */
    public static void install() {
        if (System.getProperty(CLASS_PROPERTY) == null && System.getProperty("java.util.logging.config.file") == null) {
            System.setProperty(CLASS_PROPERTY, LogSetup.class.getName());
        }
    }
}
