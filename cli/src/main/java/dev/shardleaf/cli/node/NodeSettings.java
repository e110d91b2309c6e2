package dev.shardleaf.cli.node;

import dev.shardleaf.IndexKind;
import java.util.List;
import java.util.stream.Stream;

/** What both nodes are told when they start. */
public record NodeSettings(
        int partitions, IndexKind index, long maxMemoryBytes, Strategy strategy, int writers, long maxBytesPerSecond) {

    /** How the demander stores what it receives. */
    public enum Strategy {
        BATCH,
        SINGLE
    }

    List<String> toArguments() {
        return Stream.of(partitions, index, maxMemoryBytes, strategy, writers, maxBytesPerSecond)
                .map(Object::toString)
                .toList();
    }

    static NodeSettings fromArguments(List<String> arguments) {
        return new NodeSettings(
                Integer.parseInt(arguments.get(0)),
                IndexKind.valueOf(arguments.get(1)),
                Long.parseLong(arguments.get(2)),
                Strategy.valueOf(arguments.get(3)),
                Integer.parseInt(arguments.get(4)),
                Long.parseLong(arguments.get(5)));
    }
}
