package dev.shardleaf.internal.definition;

import dev.shardleaf.TableOptions;
import java.util.Optional;

/**
 * What two openers of a table, or two nodes, must agree on. The codecs are names of built-in ones, or {@link #USER_CODEC}.
 *
 * @param changedAt 0 while the table has the options that it was created with. Each change raises it, to the time of the change if that is later.
 */
public record TableDefinition(String name, TableOptions options, String keyCodec, String valueCodec, long changedAt) {
    /** Stands for any codec that is not built in. */
    public static final String USER_CODEC = "";

    /** The codec of a salvaged table whose definition is lost. Only its user can know what wrote it. */
    public static final String UNKNOWN_CODEC = "unknown";

    public static final String BYTES_CODEC = "BYTES";

    private static final int MAX_NAME_CHARS = 255;

    public TableDefinition {
        checkName("table", name);
    }

    public TableDefinition(String name, TableOptions options, String keyCodec, String valueCodec) {
        this(name, options, keyCodec, valueCodec, 0);
    }

    public static void checkName(String what, String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_CHARS) {
            throw new IllegalArgumentException("The %s's name has %d characters. Use from 1 to %d."
                    .formatted(what, name.length(), MAX_NAME_CHARS));
        }
    }

    /**
     * Returns whether rows that one codec wrote may be given to another. A user's codec may be one that takes any bytes as they are,
     * so it is trusted to read. No built-in codec but {@code BYTES} is trusted with what a user's codec or a record's wrote.
     */
    public static boolean mayRead(String reader, String writer) {
        return reader.equals(writer)
                || reader.equals(USER_CODEC)
                || reader.equals(UNKNOWN_CODEC)
                || writer.equals(UNKNOWN_CODEC)
                || ((writer.equals(USER_CODEC) || Shapes.isRecord(writer)) && reader.equals(BYTES_CODEC));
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
        grownTo(wanted).checkCodecs(wanted);
        if (changedAt == 0) { // Or else the program that created the table could not open it again.
            checkChangeable(wanted.options);
        }
        if (!options.metadata().isEmpty() && !wanted.options.metadata().isEmpty()) {
            checkSame("metadata", options.metadata(), wanted.options.metadata());
        }
    }

    /** Throws {@link IllegalArgumentException} unless the wanted codecs can read this table as it is. */
    public void checkCodecs(TableDefinition wanted) {
        checkCodec("key codec", keyCodec, wanted.keyCodec);
        checkCodec("value codec", valueCodec, wanted.valueCodec);
    }

    /** Returns the definition with the other's value record, if that is this one's with more components at its end. */
    public TableDefinition grownTo(TableDefinition other) {
        return Shapes.grows(valueCodec, other.valueCodec)
                ? new TableDefinition(name, options, keyCodec, other.valueCodec, changedAt)
                : this;
    }

    public TableDefinition with(TableOptions other, long otherChangedAt) {
        return new TableDefinition(name, other, keyCodec, valueCodec, otherChangedAt);
    }

    /** Returns the definition with options that a user wants now, or throws if they differ in what cannot change. */
    public TableDefinition changedTo(TableOptions wanted, long now) {
        TableOptions changed = withChangeable(options, wanted);
        if (!changed.equals(wanted)) {
            throw new IllegalArgumentException(
                    ("Only the expiry, maxMemory and evictWhenFull of table '%s' can change. Start from the options"
                                    + " that it has, or copy its rows to a new table.")
                            .formatted(name));
        }
        return changed.equals(options) ? this : with(changed, Math.max(changedAt + 1, now));
    }

    /** Returns the definition with the changeable options of another copy of the table, if those are later, and with its value record, if that is longer. Every copy comes to the same. */
    public TableDefinition following(TableDefinition other) {
        TableOptions changed = withChangeable(options, other.options);
        boolean isLater = other.changedAt > changedAt
                || (other.changedAt == changedAt
                        && changedAt > 0
                        && changed.toString().compareTo(options.toString()) > 0);
        return (isLater ? with(changed, other.changedAt) : this).grownTo(other);
    }

    private static TableOptions withChangeable(TableOptions fixed, TableOptions source) {
        TableOptions bare = fixed.withoutExpiry()
                .evictWhenFull(source.evictWhenFull())
                .maxMemory(source.maxMemory().orElse(Long.MAX_VALUE));
        return source.timeToLive()
                .map(bare::timeToLive)
                .or(() -> source.expireAfterAccess().map(bare::expireAfterAccess))
                .orElse(bare);
    }

    /** An expiry or a bound that is left out stands for the table's own. */
    private void checkChangeable(TableOptions wanted) {
        checkUnchanged(
                "evictWhenFull setting", Optional.of(options.evictWhenFull()), Optional.of(wanted.evictWhenFull()));
        checkUnchanged("time to live", options.timeToLive(), wanted.timeToLive());
        checkUnchanged("expiry after access", options.expireAfterAccess(), wanted.expireAfterAccess());
        checkUnchanged(
                "maxMemory",
                options.maxMemory().stream().boxed().findAny(),
                wanted.maxMemory().stream().boxed().findAny());
    }

    private void checkUnchanged(String what, Optional<?> existing, Optional<?> wanted) {
        if (wanted.isPresent() && !wanted.equals(existing)) {
            throw new IllegalArgumentException(
                    "Table '%s' has the %s %s, not %s. Open it with its own, or with no options, and then call changeOptions."
                            .formatted(
                                    name, what, existing.map(Object::toString).orElse("none"), wanted.get()));
        }
    }

    private void checkCodec(String what, String existing, String wanted) {
        if (Shapes.areComparable(existing, wanted)) {
            throw new IllegalArgumentException(
                    ("Table '%s' has another record in its %s: %s. Only a value record may change, by gaining components"
                                    + " at its end. Open the table with a %s, or copy its rows to a new one.")
                            .formatted(name, what, Shapes.difference(existing, wanted), existing));
        }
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
