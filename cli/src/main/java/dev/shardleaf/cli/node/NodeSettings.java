package dev.shardleaf.cli.node;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What both nodes are told when they start.
 *
 * @param maxBytesPerSecond 0 for no limit
 */
public record NodeSettings(
        int partitions, long maxMemoryBytes, Strategy strategy, int writers, long maxBytesPerSecond) {

    /** How the demander stores what it receives. */
    public enum Strategy {
        BATCH,
        SINGLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    List<String> toArguments() {
        return Stream.of(partitions, maxMemoryBytes, strategy.name(), writers, maxBytesPerSecond)
                .map(Object::toString)
                .toList();
    }

    static NodeSettings fromArguments(List<String> arguments) {
        return new NodeSettings(
                Integer.parseInt(arguments.get(0)),
                Long.parseLong(arguments.get(1)),
                Strategy.valueOf(arguments.get(2)),
                Integer.parseInt(arguments.get(3)),
                Long.parseLong(arguments.get(4)));
    }
}
