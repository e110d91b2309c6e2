package dev.shardleaf;

import com.sun.management.OperatingSystemMXBean;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.durable.DirectorySettings;
import dev.shardleaf.internal.durable.DurableCatalog;
import dev.shardleaf.internal.durable.Salvaged;
import dev.shardleaf.internal.stats.Jmx;
import dev.shardleaf.internal.versions.Snapshots;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tables in off-heap memory, under one cap. Thread-safe. Only {@link #close} and {@link #compact} give memory back to
 * the system.
 *
 * <pre>{@code
 * try (Store store = Store.builder().maxMemory(1L << 30).open()) {
 *     Table<Long, String> users = store.table("users", Codecs.LONG, Codecs.STRING);
 *     users.putAll(Map.of(1L, "Ada", 2L, "Grace"));
 * }
 * }</pre>
 */
public sealed interface Store extends AutoCloseable permits LocalStore {
    /** Returns a builder with the default settings. */
    static Builder builder() {
        return new Builder();
    }

    /**
     * Copies everything that is readable in a closed, damaged store's directory to a new one, and leaves the old one
     * unchanged. The report lists each place that could not be read, whether for a wrong checksum or a bad sector. If
     * this call fails, what it had copied is deleted.
     *
     * <p>Damage to the log loses the writes of one sync, and damage to a data file loses a block of about 128 KiB of
     * one partition. The affected keys may be missing, have an earlier value, or reappear after their removal. A
     * partition may come back in an earlier state, except that one with rows is {@code OWNING} rather than
     * {@code EVICTED}.
     *
     * @param to a directory that is empty or missing
     * @throws DirectoryInUseException if a store is writing to either directory
     * @throws StorageException if there is no store to copy, or the new directory is not empty or cannot be written
     */
    static SalvageReport salvage(Path from, Path to) {
        return Salvaged.run(Objects.requireNonNull(from, "from"), Objects.requireNonNull(to, "to"));
    }

    /**
     * Opens a table with the options that it has, or creates it with the default ones. Threads that race to create a
     * table get the same one. In a directory, a new table is synced before this returns.
     *
     * <p>A table that was created with a {@link Partitioner} of your own can be read through this method after a
     * restart. For writes, snapshots and transactions, it must first be opened with options that have that partitioner.
     *
     * @param name from 1 to 255 characters
     * @throws IllegalArgumentException if a built-in codec is not the one that the table was created with, except that
     *     {@link Codecs#BYTES} may read what a record codec or a codec of your own wrote
     */
    <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec);

    /**
     * Opens a table, or creates it with these options. A table that exists keeps its own options, and these are checked
     * against them:
     *
     * <ul>
     *   <li>The index, the partition count, the partitioner and {@code evictWhenFull} must be the same.
     *   <li>{@code timeToLive}, {@code expireAfterAccess} and {@code maxMemory} must be the same, or not set here.
     *   <li>The metadata must be the same, unless either text is empty.
     *   <li>{@code fillFactor} and {@code startOwning} are ignored.
     * </ul>
     *
     * <p>Once {@link Table#changeOptions} has changed a table, its expiry, {@code maxMemory} and {@code evictWhenFull}
     * are not checked, so that the program which created the table can still open it.
     *
     * @throws IllegalArgumentException if the options conflict with the table's, or if it refuses a codec as in
     *     {@link #table(String, Codec, Codec)}
     */
    <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options);

    /** Returns the names of the tables that exist now, in order, as a set that never changes. */
    Set<String> tableNames();

    /**
     * Removes a table and frees its pages, once its writers have finished. Using it afterwards throws
     * {@link IllegalStateException}. Returns false if there is no such table. It works when the store is full, and
     * snapshots that are open keep its rows.
     */
    boolean dropTable(String name);

    /**
     * Opens an unchanging view of every table as it is now. A closure may read a snapshot, but may neither open nor
     * close one.
     *
     * <p>This copies nothing, but waits for the writes in progress in all tables. So a batch, a {@code clear}, a
     * {@code removeRange} and a bulk load's commit are each in the snapshot completely or not at all. A
     * {@link Loader}'s rows appear one batch at a time. New writes wait while the snapshot opens. If a write in
     * progress takes more than 4 ms, new writes are let through for half of the time, however many threads are opening
     * snapshots.
     *
     * <p>In a full store with evicting tables, this first evicts rows to make room for old versions: about 1/32 of the
     * cap, up to 8 MiB.
     */
    Snapshot snapshot();

    /**
     * Begins a transaction, which reads from a {@link #snapshot} of its own. A closure may neither begin nor end one.
     * It must be closed or committed, since until then writers keep old versions for it.
     */
    Transaction begin();

    /**
     * Runs {@code work} in a transaction, and commits it unless the work has ended it. After a conflict, this pauses
     * for a random time of up to 10 ms and runs the work again in a new transaction, so the work should have no other
     * side effects. Any other exception ends the call, with nothing written.
     *
     * @throws ConflictException if 100 attempts in a row have met a conflict
     */
    default void transact(Consumer<? super Transaction> work) {
        Objects.requireNonNull(work, "work");
        transactAndGet(transaction -> {
            work.accept(transaction);
            return true;
        });
    }

    /** Like {@link #transact}, and returns what the work returned in the attempt that was committed. */
    <T extends @Nullable Object> T transactAndGet(Function<? super Transaction, ? extends T> work);

    /**
     * Returns the store's current statistics. This reads no page and blocks no writer. Its cost grows with the number
     * of tables.
     */
    StoreStats stats();

    /** Returns what {@link Table#stats} does, for a caller who lacks the codecs; empty if there is no such table. */
    Optional<TableStats> tableStats(String name);

    /**
     * Reads the header of every page, and sums the pages up by kind and by how full they are. Reads and writes continue
     * meanwhile.
     *
     * @param maxRegions the most regions to divide the pages into, from 1 to 1,048,576
     */
    PageMap pageMap(int maxRegions);

    /**
     * Removes the expired rows of every {@code OWNING} partition now, so that listeners are told of them. It skips rows
     * that a writer keeps locked for half a second, and rows whose removal cannot be logged because the disk is full.
     *
     * <p>You do not need to call this. The thread {@code shardleaf-expiry} does the same every 100 ms, from the store's
     * first deadline until it is closed. So do {@link #compact} and any write that needs room, and a write to a key
     * removes that key's expired row.
     *
     * <p>Such a removal is a change like any other: it advances {@link Partition#position}, is logged, and reaches
     * backups and listeners. It does not wait for a sync. While the disk is full, and in a read-only store, expired
     * rows stay in memory but are still hidden.
     */
    void removeExpired();

    /**
     * Removes expired rows, moves the other rows together to free pages, and returns unused memory to the operating
     * system. Reads and writes continue, except for one pause at the end, which lasts until the operations in progress
     * have finished. You do not need to call this to make room, because a write that finds no free page compacts by
     * itself.
     *
     * <p>Memory is returned in chunks of about a sixteenth of the cap, up to 32 MiB. On Linux each chunk takes an extra
     * 32 MiB of address space, which makes the C library return it to the system when it is freed. With a cap below 8
     * MiB, the C library may keep the chunks for reuse instead.
     */
    void compact();

    /**
     * Checks every page, row and index entry, and that no page has leaked. Writers wait meanwhile, but readers do not.
     * It then checks the files of the directory, if there is one, while both continue. It changes nothing.
     *
     * @throws ShardleafException on damage
     */
    void verify();

    /**
     * Returns once every write so far would survive a power cut, whatever the {@link Durability}. Without a directory
     * it does nothing.
     *
     * @throws StorageException if the sync fails; writes are then refused until the store is opened again
     */
    void sync();

    /**
     * Writes the changed partitions to data files and deletes the log up to now, while reads and writes continue.
     * Without a directory it does nothing. The store also checkpoints by itself:
     *
     * <ul>
     *   <li>when the log is as large as both {@link Builder#checkpointAfter} and the data to be rewritten. If writers
     *       fill that much log again while the checkpoint runs, they wait for it;
     *   <li>to reclaim the disk space of rows that are gone, and when the disk {@linkplain DiskFullException runs
     *       short};
     *   <li>in {@link #close}, if the log has reached both 1 MiB and an eighth of the data to be rewritten.
     * </ul>
     *
     * <p>A background checkpoint that fails is logged and tried again. One that would not fit in the free space is not
     * started. A disk quota hides the true free space, so the store cannot keep room for checkpoints under one. A
     * checkpoint that hits a quota is tried again after one minute, then two, then four, and so on.
     *
     * @throws StorageException if the files cannot be written; the log then still has every acknowledged write
     */
    void checkpoint();

    /**
     * Copies the store to a directory that is empty or missing, and checks the copy. Reads and writes continue
     * meanwhile, but checkpoints wait. The copy is the store as it would be after a crash at one moment during the
     * call, and has every write that returned before the call. If this fails, what it had copied is deleted.
     *
     * @throws IllegalStateException if the store has no directory
     * @throws StorageException if the target is not empty, or a file cannot be read or written
     */
    void backup(Path target);

    /**
     * Waits for the operations in progress and for listeners to catch up, syncs any directory, frees the memory and
     * ends the store's threads. Every later use of the store or its tables throws {@link IllegalStateException}, so
     * close loaders first: they cannot write the rows that they still hold. Closing again does nothing.
     *
     * @throws StorageException if acknowledged writes may not have reached the disk; the store is closed all the same
     * @throws IllegalStateException if a closure calls this
     */
    @Override
    void close();

    /**
     * The settings of a new store. It serves one thread at a time, without checking that, and can open several stores.
     * A setter refuses a bad value at once.
     */
    final class Builder {
        private static final Duration DEFAULT_SYNC_INTERVAL = Duration.ofMillis(100);
        private static final long DEFAULT_CHECKPOINT_AFTER = 64 << 20;

        private long maxMemory;
        private int pageSize;
        private @Nullable Path directory;
        private boolean readOnly;

        // Null or 0 until they are set, so that they can be refused without a directory.
        private @Nullable Durability durability;
        private @Nullable Duration syncInterval;
        private long checkpointAfter;

        private @Nullable String jmxName;
        private InstantSource clock = InstantSource.system();
        private double oldVersionShare = Snapshots.DEFAULT_SHARE;

        private Builder() {}

        /**
         * Caps the off-heap bytes of all rows and indexes. The cap must hold at least four pages, and memory is taken
         * only as it is needed. The default is a quarter of the machine's or the container's memory, and finding that
         * out needs the module {@code jdk.management}.
         */
        public Builder maxMemory(long bytes) {
            if (bytes <= 0) {
                throw new IllegalArgumentException("maxMemory is " + bytes + ". Give a positive number of bytes.");
            }
            this.maxMemory = bytes;
            return this;
        }

        /**
         * Sets the page size: a power of two from 512 to 32,768. The default is 4,096, or the size that the directory
         * was last opened with. A key may take at most a quarter of a page. A directory can be reopened with another
         * size, if its keys fit.
         */
        public Builder pageSize(int bytes) {
            this.pageSize = PagePool.checkPageSize(bytes);
            return this;
        }

        /**
         * Keeps the store in a directory, so that its rows, tables, options, partition states, positions and generated
         * ids outlast the process. The directory is created if it is missing. Only the owner can read the files that
         * the store creates, and other files in the directory are left alone.
         *
         * <p>A store always reopens with the cap and page size that it last had, even if it was full. Rows may pack
         * differently when they are loaded again, so the store holds back one page for each partition from its writers,
         * up to a sixteenth of the cap. If that is not enough, recovery exceeds the cap by at most the same amount
         * again, and writes get no new page until the store is back under the cap.
         */
        public Builder directory(Path path) {
            this.directory = DirectorySettings.checkLocal(Objects.requireNonNull(path, "path"));
            return this;
        }

        /**
         * Sets the clock by which rows expire. The default is the system's. Any thread may read it while holding locks,
         * so it must be quick and must not use the store. It is read only once a row has a deadline, and when a
         * snapshot or a transaction begins.
         *
         * <ul>
         *   <li>If the clock jumps ahead, every row whose deadline it has passed expires, and is soon removed for good.
         *   <li>If it goes back, expired rows stay expired: the store's time stands still until they have been removed,
         *       and then follows the clock again. A new row never expires early. {@link Store#close} and
         *       {@link Store#backup} remove expired rows first.
         *   <li>If it goes back by more than an hour, the store assumes that it was wrong before. A partition that is
         *       not {@code OWNING} then shows the rows that its source still has.
         *   <li>If it throws, a call that needs the time passes that exception on and changes no further rows. The
         *       background thread logs the exception and tries again.
         * </ul>
         *
         * <p>A partition that is not {@code OWNING} hides expired rows by its own store's clock, but removes them only
         * when its source does, or once it is owned. If two nodes' clocks differ, so may their {@link Partition#size}
         * and {@link Partition#digest}. A handoff is not affected, because it compares the stored rows and deadlines
         * without reading a clock.
         */
        public Builder clock(InstantSource source) {
            this.clock = Objects.requireNonNull(source, "source");
            return this;
        }

        /**
         * Sets the fraction of {@link #maxMemory} that may hold the old versions which open snapshots and transactions
         * need, including the pages of cleared and dropped rows. It must be above 0 and at most 1, and is 0.25 by
         * default. Beyond it, the oldest snapshot or transaction fails and writers continue.
         *
         * <p>A full store evicts rows to make room for old versions. If it has nothing to evict, the oldest snapshot
         * fails too, so that removals always work.
         */
        public Builder oldVersionShare(double share) {
            if (!(share > 0 && share <= 1)) {
                throw new IllegalArgumentException("oldVersionShare is " + share + ". Use one above 0, and up to 1.");
            }
            this.oldVersionShare = share;
            return this;
        }

        /**
         * Sets how safe a write is when it returns. The default is {@link Durability#SYNCED}. Like
         * {@link #syncInterval} and {@link #checkpointAfter}, it needs a {@link #directory}.
         */
        public Builder durability(Durability mode) {
            this.durability = Objects.requireNonNull(mode, "mode");
            return this;
        }

        /** Sets how often writes that did not wait for it are synced: from 1 ms to an hour, and 100 ms by default. */
        public Builder syncInterval(Duration interval) {
            if (interval.compareTo(Duration.ofMillis(1)) < 0 || interval.compareTo(Duration.ofHours(1)) > 0) {
                throw new IllegalArgumentException("syncInterval is " + interval + ". Use one from 1 ms to an hour.");
            }
            this.syncInterval = interval;
            return this;
        }

        /**
         * Sets how large the log must be before a {@linkplain Store#checkpoint checkpoint} starts. The default is 64
         * MiB. The log must also be as large as the data that the checkpoint would rewrite.
         */
        public Builder checkpointAfter(long logBytes) {
            if (logBytes <= 0) {
                throw new IllegalArgumentException(
                        "checkpointAfter is " + logBytes + ". Give a positive number of bytes.");
            }
            this.checkpointAfter = logBytes;
            return this;
        }

        /**
         * Opens the directory without changing or creating anything. Other read-only stores can share it, and every
         * write throws {@link IllegalStateException}.
         */
        public Builder readOnly(boolean onlyRead) {
            this.readOnly = onlyRead;
            return this;
        }

        /**
         * Registers read-only beans for the store, its tables and its transfers in the platform MBean server, until the
         * store is closed. This is off by default, and needs the module {@code java.management}. A table's bean is
         * removed when the table is dropped. A transfer's bean exists while it runs, under the name that both nodes'
         * logs use for it.
         *
         * <p>Each statistic is an attribute that starts with a capital, such as {@code UsedBytes}. Times are in
         * milliseconds, as in {@code SyncTimeMillis}, or -1 if unknown. {@code Pages}, {@code Partitions} and
         * {@code Buckets} are {@code CompositeData}, so a client needs no Shardleaf class. A name with anything but
         * ASCII letters, digits, underscores, dots and hyphens is quoted by {@code ObjectName.quote}.
         *
         * @param name from 1 to 255 characters, which no other open store of this JVM has
         */
        public Builder jmxName(String name) {
            TableDefinition.checkName("store", Objects.requireNonNull(name, "name"));
            this.jmxName = name;
            return this;
        }

        /**
         * Opens an empty store, or the one in the directory. If this fails, the directory is unchanged.
         *
         * <p>Recovery reads the log onto the heap, and merges it with the rows of the data files as it loads them. It
         * uses all cores, with at most one thread for each 64 MiB of heap. It may take as much heap as one
         * {@link Batch} may, but never fills the heap past half. Stores that open at the same moment do not allow for
         * each other, so open large directories one at a time. A log that does not fit is replayed more slowly, in
         * rounds of an eighth of the heap, up to 128 MiB.
         *
         * <p>If the store was so close to its cap that recovery runs out of pages, it logs a warning and starts over
         * more slowly, packing only the final rows and ignoring fill factors. Recovery never evicts, so even a cache
         * needs the cap that it was written under.
         *
         * @throws DirectoryInUseException if another store has the directory open
         * @throws DamagedStoreException if one of its files is damaged or missing
         * @throws StoreFullException if its rows do not fit {@link #maxMemory}
         * @throws StorageException if it has a newer format, or cannot be read or written
         * @throws IllegalArgumentException if another store has the {@link #jmxName}, or the cap is under four pages
         * @throws IllegalStateException if there is no directory, and yet {@link #durability}, {@link #syncInterval},
         *     {@link #checkpointAfter} or {@link #readOnly} is set
         */
        public Store open() {
            if (jmxName == null) {
                return openStore();
            }
            checkHasModule("java.management", "jmxName", "leave that out");
            return Jmx.open(jmxName, this::openStore, LocalStore::catalogOf);
        }

        private Store openStore() {
            LocalStore store = openTables();
            Catalog catalog = LocalStore.catalogOf(store);
            catalog.snapshots().limitTo(oldVersionShare);
            catalog.expiry().useClock(clock);
            if (!readOnly) {
                catalog.room().expirer().start(true);
                catalog.startEvicting();
            }
            return store;
        }

        private LocalStore openTables() {
            long maxBytes = maxMemory > 0 ? maxMemory : machineMemory() / 4;
            if (directory != null) {
                DirectorySettings settings = DirectorySettings.local(
                        directory,
                        readOnly,
                        Objects.requireNonNullElse(durability, Durability.SYNCED),
                        Objects.requireNonNullElse(syncInterval, DEFAULT_SYNC_INTERVAL),
                        checkpointAfter > 0 ? checkpointAfter : DEFAULT_CHECKPOINT_AFTER);
                return new LocalStore(DurableCatalog.open(settings, maxBytes, pageSize));
            }
            if (readOnly) {
                throw new IllegalStateException("A read-only store would stay empty. Give it a directory.");
            }
            refuseWithoutDirectory("durability", durability != null);
            refuseWithoutDirectory("syncInterval", syncInterval != null);
            refuseWithoutDirectory("checkpointAfter", checkpointAfter > 0);
            return new LocalStore(maxBytes, pageSize > 0 ? pageSize : PageMemory.DEFAULT_PAGE_SIZE);
        }

        private static void refuseWithoutDirectory(String setting, boolean isSet) {
            if (isSet) {
                throw new IllegalStateException(
                        "%s is set, but the store has no directory, so nothing would be kept. Give it a directory, or leave %s out."
                                .formatted(setting, setting));
            }
        }

        private static void checkHasModule(String module, String needer, String cure) {
            if (ModuleLayer.boot().findModule(module).isEmpty()) {
                throw new IllegalStateException(
                        "This JVM lacks the module %s, which %s needs. Add it, or %s.".formatted(module, needer, cure));
            }
        }

        private static long machineMemory() {
            checkHasModule("jdk.management", "the default memory cap", "set maxMemory");
            return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getTotalMemorySize();
        }
    }
}
