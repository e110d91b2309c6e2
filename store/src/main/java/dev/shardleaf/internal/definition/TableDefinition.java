package dev.shardleaf.internal.definition;

import dev.shardleaf.TableOptions;
import java.time.Duration;

/** What two openers of a table, or two nodes, must agree on. The codecs are names of built-in ones, or {@link #USER_CODEC}. */
public record TableDefinition(String name, TableOptions options, String keyCodec, String valueCodec) {
    /** Stands for any codec that is not built in. */
    public static final String USER_CODEC = "";

    /** The codec of a salvaged table whose definition is lost. Only its user can know what wrote it. */
    public static final String UNKNOWN_CODEC = "unknown";

    public static final String BYTES_CODEC = "BYTES";

    private static final int MAX_NAME_CHARS = 255;

    public TableDefinition {
        checkName("table", name);
    }

    public static void checkName(String what, String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_CHARS) {
            throw new IllegalArgumentException("The %s's name has %d characters. Use from 1 to %d."
                    .formatted(what, name.length(), MAX_NAME_CHARS));
        }
    }

    /**
     * Returns whether rows that one codec wrote may be given to another. A user's codec may be one that takes any bytes as they are,
     * so it is trusted to read. No built-in codec but {@code BYTES} is trusted with what a user's codec wrote.
     */
    public static boolean mayRead(String reader, String writer) {
        return reader.equals(writer)
                || reader.equals(USER_CODEC)
                || reader.equals(UNKNOWN_CODEC)
                || writer.equals(UNKNOWN_CODEC)
                || (writer.equals(USER_CODEC) && reader.equals(BYTES_CODEC));
    }

    /** Returns a codec's name for a message. */
    public static String describeCodec(String codec) {
        return codec.equals(USER_CODEC) ? "of a user's own" : codec;
    }

    /** Throws {@link IllegalArgumentException}, naming both sides, unless this table can serve as the wanted one. */
    public void checkMatches(TableDefinition wanted) {
        checkSame("partition count", options.partitions(), wanted.options.partitions());
        checkSame("index", options.index(), wanted.options.index());
        checkSame(
                "partitioner",
                options.partitioner().name(),
                wanted.options.partitioner().name());
        checkCodec("key codec", keyCodec, wanted.keyCodec);
        checkCodec("value codec", valueCodec, wanted.valueCodec);
        checkSame("evictWhenFull setting", options.evictWhenFull(), wanted.options.evictWhenFull());
        if (wanted.options.timeToLive().isPresent()) {
            checkSame(
                    "time to live",
                    options.timeToLive().map(Duration::toString).orElse("none"),
                    wanted.options.timeToLive().get().toString());
        }
        if (!options.metadata().isEmpty() && !wanted.options.metadata().isEmpty()) {
            checkSame("metadata", options.metadata(), wanted.options.metadata());
        }
    }

    private void checkCodec(String what, String existing, String wanted) {
        if (!mayRead(wanted, existing)) {
            checkSame(what, describeCodec(existing), wanted);
        }
    }

    private void checkSame(String what, Object existing, Object wanted) {
        if (!existing.equals(wanted)) {
            throw new IllegalArgumentException(
                    "Table '%s' has the %s %s, not %s. Open it with its own, or drop it and create it anew."
                            .formatted(name, what, existing, wanted));
        }
    }
}
