package dev.shardleaf;

import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.definition.BuiltInPartitioner;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.encoding.Deadlines;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a table is laid out. Immutable: each setter returns a changed copy. A setter refuses a bad value at once. */
public final class TableOptions {
    /** The most partitions that a table can have. */
    public static final int MAX_PARTITIONS = 1 << 16;

    private static final int UNCHOSEN = 0;
    private static final int HASH_PARTITIONS = 256;
    private static final int MAX_METADATA_BYTES = 60_000;
    private static final int LEAST_MAX_MEMORY = 16 << 10;
    private static final TableOptions DEFAULTS = new TableOptions(new Settings());

    /** Changed only before options are made of it. */
    private static final class Settings implements Cloneable {
        int partitions = UNCHOSEN;
        IndexKind index = IndexKind.TREE;
        Partitioner partitioner = Partitioner.hash();
        double fillFactor = 1;
        boolean evictWhenFull;
        boolean startOwning = true;
        String metadata = "";
        long timeToLiveMillis = RowFormat.NEVER;
        long idleMillis = RowFormat.NEVER;
        long maxMemory = Long.MAX_VALUE;

        Settings copy() {
            try {
                return (Settings) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private final Settings settings;

    private TableOptions(Settings settings) {
        this.settings = settings;
    }

    /** Returns the options of one tree partition, which this store owns. */
    public static TableOptions defaults() {
        return DEFAULTS;
    }

    /** Sets the number of partitions, the units that move between stores. An unused one costs four bytes. */
    public TableOptions partitions(int count) {
        if (count < 1 || count > MAX_PARTITIONS) {
            throw new IllegalArgumentException(
                    "The partition count is %d. Use one from 1 to %d.".formatted(count, MAX_PARTITIONS));
        }
        return with(copy -> copy.partitions = count);
    }

    /** Returns the number of partitions. Unless it was set, that is 1 for a tree and 256 for a hash index. */
    public int partitions() {
        if (settings.partitions != UNCHOSEN) {
            return settings.partitions;
        }
        return settings.index == IndexKind.HASH ? HASH_PARTITIONS : 1;
    }

    /** Sets the kind of index. */
    public TableOptions index(IndexKind kind) {
        return with(copy -> copy.index = Objects.requireNonNull(kind, "kind"));
    }

    /** Returns the kind of index. */
    public IndexKind index() {
        return settings.index;
    }

    /**
     * Sets how keys map to partitions; the default is {@link Partitioner#hash()}.
     *
     * @throws IllegalArgumentException if it is your own, and has the name of a built-in one
     */
    public TableOptions partitioner(Partitioner mapping) {
        TableDefinition.checkName("partitioner", mapping.name());
        BuiltInPartitioner.checkNameIsOwn(mapping);
        return with(copy -> copy.partitioner = mapping);
    }

    /** Returns how keys map to partitions. */
    public Partitioner partitioner() {
        return settings.partitioner;
    }

    /**
     * Sets how far new rows fill a page, from 0.1 to 1, which is the default. The rest is kept for that page's own rows
     * to grow into, so that they stay together. A page that has reached the mark takes new rows again only once a
     * quarter of that is gone. A table keeps the fill factor that it was created with.
     */
    public TableOptions fillFactor(double share) {
        return with(copy -> copy.fillFactor = RowHeap.checkFillFactor(share));
    }

    /** Returns how far new rows fill a page. */
    public double fillFactor() {
        return settings.fillFactor;
    }

    /**
     * Has every row that is written without a deadline of its own expire after this time, rounded up to a millisecond.
     * Opening a table with another is refused: use {@link Table#changeOptions}.
     *
     * @throws IllegalArgumentException if the time is zero or negative, or rows expire after access
     */
    public TableOptions timeToLive(Duration time) {
        return with(copy -> copy.timeToLiveMillis = Deadlines.millisOf(time));
    }

    /** Returns the time to live of rows that have no deadline of their own. By default there is none, and they stay. */
    public Optional<Duration> timeToLive() {
        return durationOf(settings.timeToLiveMillis);
    }

    /**
     * Has a row expire once it has not been used for this time, or up to a 32nd of it later. A use is a write, a closure, or
     * a {@code get} or {@code getAll} that finds it. A read moves the deadline by writing the row, at most once in that 32nd.
     *
     * @throws IllegalArgumentException if the time is zero or negative, or there is a time to live
     */
    public TableOptions expireAfterAccess(Duration time) {
        return with(copy -> copy.idleMillis = Deadlines.millisOf(time));
    }

    /** Returns for how long a row stays after its last use. By default uses do not matter. */
    public Optional<Duration> expireAfterAccess() {
        return durationOf(settings.idleMillis);
    }

    /** Takes away the time to live and the expiry after access, so that rows stay unless they have deadlines of their own. */
    public TableOptions withoutExpiry() {
        return with(copy -> copy.timeToLiveMillis = copy.idleMillis = RowFormat.NEVER);
    }

    /**
     * Bounds the pages of the partitions that the store owns, rows and index together. At the bound a table that
     * {@linkplain #evictWhenFull(boolean) evicts} gives up its own rows, and any other throws {@link StoreFullException}. The
     * store's cap holds all the same. Opening a table with another bound is refused: use {@link Table#changeOptions}.
     *
     * @throws IllegalArgumentException if it is less than 16 KiB
     */
    public TableOptions maxMemory(long bytes) {
        if (bytes < LEAST_MAX_MEMORY) {
            throw new IllegalArgumentException(
                    "The table's bound is %,d bytes. Raise it to at least %,d.".formatted(bytes, LEAST_MAX_MEMORY));
        }
        return with(copy -> copy.maxMemory = bytes);
    }

    /** Returns the table's bound in bytes. By default there is none but the store's cap. */
    public OptionalLong maxMemory() {
        return settings.maxMemory == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(settings.maxMemory);
    }

    /** Takes away the table's bound. */
    public TableOptions withoutMaxMemory() {
        return maxMemory(Long.MAX_VALUE);
    }

    /**
     * Sets whether the table gives up rows when the store is full, so that a write to any table succeeds if its row
     * could fit. The rows least likely to be asked for go first, among all such tables. Writers of one of its
     * partitions take turns. By default no row is evicted, and opening a table with the other setting is refused:
     * use {@link Table#changeOptions}.
     */
    public TableOptions evictWhenFull(boolean evict) {
        return with(copy -> copy.evictWhenFull = evict);
    }

    /** Returns whether the table gives up rows when the store is full. */
    public boolean evictWhenFull() {
        return settings.evictWhenFull;
    }

    /** Sets whether a new table's partitions start as {@code OWNING}, the default, or as {@code EVICTED}. */
    public TableOptions startOwning(boolean owning) {
        return with(copy -> copy.startOwning = owning);
    }

    /** Returns whether a new table's partitions start as {@code OWNING}. */
    public boolean startOwning() {
        return settings.startOwning;
    }

    /**
     * Sets a text that says how to read the rows, such as a schema, of up to 60,000 bytes in UTF-8. The table keeps it,
     * and so do its copies. Opening the table or copying into it with another text is refused, unless either is empty.
     */
    public TableOptions metadata(String text) {
        int bytes = Codecs.STRING.toBytes(Objects.requireNonNull(text, "text")).length;
        if (bytes > MAX_METADATA_BYTES) {
            throw new IllegalArgumentException("The metadata is %,d bytes, and the limit is %,d. Shorten it."
                    .formatted(bytes, MAX_METADATA_BYTES));
        }
        return with(copy -> copy.metadata = text);
    }

    /** Returns the text that says how to read the rows, which is empty by default. */
    public String metadata() {
        return settings.metadata;
    }

    /** Options are equal if their settings are; partitioners are compared by name. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableOptions that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "TableOptions[partitions=%d, index=%s, partitioner=%s, fillFactor=%s, evictWhenFull=%b, startOwning=%b%s]"
                .formatted(
                        partitions(),
                        index(),
                        partitioner().name(),
                        fillFactor(),
                        evictWhenFull(),
                        startOwning(),
                        timeToLive().map(time -> ", timeToLive=" + time).orElse("")
                                + expireAfterAccess()
                                        .map(time -> ", expireAfterAccess=" + time)
                                        .orElse("")
                                + (maxMemory().isPresent() ? ", maxMemory=" + settings.maxMemory : ""));
    }

    private List<Object> values() {
        return List.of(
                partitions(),
                index(),
                partitioner().name(),
                fillFactor(),
                evictWhenFull(),
                startOwning(),
                metadata(),
                timeToLive(),
                expireAfterAccess(),
                maxMemory());
    }

    private TableOptions with(Consumer<Settings> change) {
        Settings copy = settings.copy();
        change.accept(copy);
        if (copy.timeToLiveMillis != RowFormat.NEVER && copy.idleMillis != RowFormat.NEVER) {
            throw new IllegalArgumentException(
                    "A row has one deadline, so a table cannot have both a time to live and an expiry after access."
                            + " Choose one; withoutExpiry() takes the other away.");
        }
        return new TableOptions(copy);
    }

    private static Optional<Duration> durationOf(long millis) {
        return millis == RowFormat.NEVER ? Optional.empty() : Optional.of(Duration.ofMillis(millis));
    }
}
