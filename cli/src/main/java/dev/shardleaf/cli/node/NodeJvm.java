package dev.shardleaf.cli.node;

import dev.shardleaf.cli.console.CommandException;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Starts a node's JVM: the same Java and class path as the command's, with a small heap. */
final class NodeJvm {
    private static final List<String> FLAGS = List.of(
            "-Xms64m",
            "-Xmx64m",
            // The heap is small and makes next to no garbage, so the collector with no threads of its own is enough.
            "-XX:+UseSerialGC",
            // A node with no heap left could not even say so.
            "-XX:+ExitOnOutOfMemoryError",
            // A killed JVM would leave its counters behind in a file.
            "-XX:-UsePerfData",
            // Standard output is the pipe to the command.
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Xlog:all=warning:stderr");

    /** These are meant for one JVM. They could lift the heap's limit, or name a second collector or a port in use. */
    private static final List<String> IGNORED_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final String EXTRA_FLAGS_VARIABLE = "SHARDLEAF_NODE_FLAGS";

    private static final String TOKEN_VARIABLE = "SHARDLEAF_TOKEN";

    private NodeJvm() {}

    /** In a node's JVM, returns the secret that the command has given to both nodes. So they need no home directory. */
    static String token() {
        String given = System.getenv(TOKEN_VARIABLE);
        return given != null ? given : Secret.OF_THIS_COMMAND;
    }

    static Process start(String role, NodeSettings settings) {
        var builder = new ProcessBuilder(command(role, settings)).redirectError(Redirect.INHERIT);
        Map<String, String> environment = builder.environment();
        IGNORED_VARIABLES.forEach(environment::remove);
        environment.put(TOKEN_VARIABLE, Secret.OF_THIS_COMMAND);
        try {
            return builder.start();
        } catch (IOException e) {
            throw CommandException.failed("Cannot start the %s node: %s.".formatted(role, CommandException.reason(e)));
        }
    }

    private static List<String> command(String role, NodeSettings settings) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        if (Runtime.version().feature() >= 22) {
            command.add("--enable-native-access=ALL-UNNAMED"); // Lets the store skip a check on every access.
        }
        String extraFlags = System.getenv(EXTRA_FLAGS_VARIABLE);
        if (extraFlags != null && !extraFlags.isBlank()) {
            command.addAll(List.of(extraFlags.strip().split("\\s+", -1)));
        }
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), NodeMain.class.getName(), role));
        command.addAll(settings.toArguments());
        return command;
    }

    /** A class of its own, so that a node does not wait for a secret that it has no use for. */
    private static final class Secret {
        static final String OF_THIS_COMMAND = UUID.randomUUID().toString();
    }
}
