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

    /**
     * Sets the number of partitions, which are the units that move between stores. It cannot change once the table
     * exists. A partition that has rows takes at least two pages, and an unused one takes four bytes of heap.
     */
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
     * Sets how far new rows fill a page, from 0.1 to 1. The default is 1. The rest of the page is kept for its own rows
     * to grow into, so that they stay together. A page that has been filled this far takes new rows again only once a
     * quarter of that content is gone. A table keeps the fill factor that it was created with.
     */
    public TableOptions fillFactor(double share) {
        return with(copy -> copy.fillFactor = RowHeap.checkFillFactor(share));
    }

    /** Returns how far new rows fill a page. */
    public double fillFactor() {
        return settings.fillFactor;
    }

    /**
     * Makes a row expire after this time, rounded up to a millisecond, unless it is written with a deadline of its own.
     * This covers every way of adding a row, including {@code putIfAbsent}, {@code append}, a closure on an absent key,
     * and loads. Copies of the table on other nodes inherit it. To change it for an existing table, use
     * {@link Table#changeOptions}.
     *
     * @throws IllegalArgumentException if the time is zero or negative, or {@code expireAfterAccess} is set
     */
    public TableOptions timeToLive(Duration time) {
        return with(copy -> copy.timeToLiveMillis = Deadlines.millisOf(time));
    }

    /** Returns the time to live of rows that have no deadline of their own. By default there is none, and they stay. */
    public Optional<Duration> timeToLive() {
        return durationOf(settings.timeToLiveMillis);
    }

    /**
     * Makes a row expire once it has not been used for this time. It never expires early, and at most 1/32 of the time
     * late.
     *
     * <p>A use is a put, a {@code replace} that succeeds, a closure, or a {@code get} or {@code getAll} that finds the
     * row. {@code containsKey} and scans are not uses. Nor are reads in a snapshot, a transaction or a closure, on a
     * backup, or in a read-only store. A deadline that you pass to a put is only the row's first, and a use extends it
     * like any other, unless it is {@link Table#NEVER}.
     *
     * <p>A read that finds less than the full time left writes the row again with a later deadline. That happens at
     * most once in each 1/32 of the time, however often the key is read. The whole row then goes to the log and to
     * backups, but listeners are not told. Like any write, this one waits for a closure on a nearby key, and conflicts
     * with a transaction that writes the key. It needs no free page, and waits for no sync or listener. If the disk is
     * full, the read still succeeds and the row keeps its deadline.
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

    /** Removes the time to live and the expiry after access. Only rows with deadlines of their own then expire. */
    public TableOptions withoutExpiry() {
        return with(copy -> copy.timeToLiveMillis = copy.idleMillis = RowFormat.NEVER);
    }

    /**
     * Bounds the memory of the table's rows and index. At the bound, a table that {@linkplain #evictWhenFull(boolean)
     * evicts} gives up its own rows. Any other table removes expired rows, compacts, and then throws
     * {@link StoreFullException}. The bound reserves nothing, and the store's cap still applies. To change it for an
     * existing table, use {@link Table#changeOptions}.
     *
     * <p>Only {@code OWNING} partitions count, since a backup must hold whatever its owner does. Memory for the
     * eviction policy, for old versions and for an uncommitted bulk load counts only towards the store's cap.
     *
     * <p>A transaction's or a bulk load's commit can take an evicting table past its bound, and evicts the excess
     * before it returns. One that is itself larger than the bound is refused. A table can also be past its bound after
     * a restart, a transfer or a promotion. The first write that needs a page then evicts the excess, or is refused.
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
     * Sets whether the table gives up rows when the store is full. It is off by default. With it, a write to any table
     * succeeds if its row could fit, whichever tables and partitions hold the pages. Each partition of an evicting
     * table admits one writer at a time. To change the setting for an existing table, use {@link Table#changeOptions}.
     *
     * <p><b>Which rows go.</b> The store groups rows by their age and by how often they were reused, and measures how
     * often each group is requested. It evicts from the eighth of the rows that are least likely to be requested. All
     * evicting tables without a {@linkplain #maxMemory(long) bound} are ranked together. A {@code get}, a
     * {@code getAll} and a write count as uses, but {@code containsKey}, scans, snapshots and transfers do not. A row
     * that came from a bulk load, a transfer or a restart is among the first to go, until it is used. This bookkeeping
     * takes 8 to 16 bytes for each row, in {@link PageKind#EVICTION} pages under the cap.
     *
     * <p>Only {@code OWNING} partitions evict. A backup loses the rows that its source evicts, except for keys that
     * your program wrote to the copy while it was {@code MOVING}.
     *
     * <p><b>Special cases.</b>
     *
     * <ul>
     *   <li>A batch for an evicting table may be larger than the store. Its later rows then evict its earlier ones.
     *   <li>A batch that has to evict is logged and sent to backups in several pieces, so a crash may keep only some of
     *       its rows for one partition.
     *   <li>A commit, or a batch for a table that does not evict, first estimates the pages that it needs. If they
     *       could not fit, it is refused without evicting rows for them. {@code invokeAll} cannot know the size of its
     *       results, so it evicts as it goes.
     *   <li>A bulk load evicts as it receives rows, and its commit first evicts for the most that the index could need.
     *       So a load that outgrows the store has emptied the cache by the time that it is refused.
     *   <li>An eviction must be logged, so while the disk is full the write gets {@link DiskFullException}.
     * </ul>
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
