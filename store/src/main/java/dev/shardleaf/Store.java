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
     * Copies all that is readable in a damaged store's directory to a new one, and changes nothing in the old. Where
     * something is lost, a key may be missing, have an earlier value, or be back after its removal. If this fails, what
     * it had copied is deleted.
     *
     * @param to a directory that is empty or missing
     * @throws DirectoryInUseException if a store is writing to either directory
     * @throws StorageException if there is no store to copy, or the new directory is not empty or cannot be written
     */
    static SalvageReport salvage(Path from, Path to) {
        return Salvaged.run(Objects.requireNonNull(from, "from"), Objects.requireNonNull(to, "to"));
    }

    /**
     * Opens a table with the options that it has, or creates it with the default ones. Threads that race to create one
     * get the same table. In a directory, a new table is synced before this returns.
     *
     * @param name from 1 to 255 characters
     * @throws IllegalArgumentException if a built-in codec is not the one that the table was created with;
     *     {@link Codecs#BYTES} may stand in for a codec of your own
     */
    <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec);

    /**
     * Opens a table, or creates it with these options. One that exists keeps its own fill factor and partition states.
     *
     * @throws IllegalArgumentException if it has another partition count, index, partitioner or {@code evictWhenFull},
     *     if it refuses a codec, or if the options name a time to live or a metadata text that conflicts with its own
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
     * Opens a view of every table as it is now, which never changes. It copies nothing, and waits only for the writes
     * in progress. A closure may read a snapshot, but neither open nor close one.
     */
    Snapshot snapshot();

    /**
     * Begins a transaction, which reads from a {@link #snapshot} of its own. A closure may neither begin nor end one.
     * It must be closed or committed, since until then writers keep old versions for it.
     */
    Transaction begin();

    /**
     * Runs {@code work} in a transaction, and commits that unless the work has ended it. After a conflict it pauses
     * briefly and runs the work again, in a new transaction, so the work should have no other effects. Anything else
     * that is thrown ends the call, with nothing written.
     *
     * @throws ConflictException if 100 attempts in a row have lost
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

    /** Returns the store's figures as they are now. It reads no page and stops no one. */
    StoreStats stats();

    /** Returns what {@link Table#stats} does, for a caller who lacks the codecs; empty if there is no such table. */
    Optional<TableStats> tableStats(String name);

    /**
     * Reads the header of every page, beside readers and writers, and sums them up by kind and fill.
     *
     * @param maxRegions from 1 to 1,048,576
     */
    PageMap pageMap(int maxRegions);

    /**
     * Removes the expired rows of every {@code OWNING} partition now, so that listeners can hear of them. It leaves
     * those that a writer holds up for half a second, or that a full disk cannot record. No one needs to call this: a
     * thread of the store's does the same ten times a second, and so does a write that needs room.
     */
    void removeExpired();

    /**
     * Removes expired rows, moves the others together to free the pages between them, and gives the memory that is then
     * unused back to the system. Readers and writers go on, but for one pause at the end, which lasts until the
     * operations in progress have finished. No one needs to call this to make room: a write that finds no page compacts
     * by itself.
     */
    void compact();

    /**
     * Checks every page, row and index entry, and that no page has leaked. Writers wait meanwhile; readers go on. It
     * then reads the files of a directory, beside both. It changes nothing.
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
     * Writes the changed partitions and deletes the log up to now, beside readers and writers. The store does this by
     * itself when it is due. Without a directory it does nothing.
     *
     * @throws StorageException if the files cannot be written; the log then still has every acknowledged write
     */
    void checkpoint();

    /**
     * Copies the store to a directory that is empty or missing, beside readers and writers, and checks the copy. That
     * opens as the store would after a crash at one moment during the call, with every write that had returned before.
     * If this fails, what it had copied is deleted.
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
         * Caps the off-heap bytes of all rows and indexes. Memory is taken only as it is needed. The default is a
         * quarter of the machine's or the container's memory. It must hold four pages or more.
         */
        public Builder maxMemory(long bytes) {
            if (bytes <= 0) {
                throw new IllegalArgumentException("maxMemory is " + bytes + ". Give a positive number of bytes.");
            }
            this.maxMemory = bytes;
            return this;
        }

        /**
         * Sets the page size: a power of two from 512 to 32,768. The default is 4,096, or the one that the directory
         * was last opened with. A key takes at most a quarter.
         */
        public Builder pageSize(int bytes) {
            this.pageSize = PagePool.checkPageSize(bytes);
            return this;
        }

        /** Keeps the store in a directory, which is created if it is missing, so that it outlasts the process. */
        public Builder directory(Path path) {
            this.directory = DirectorySettings.checkLocal(Objects.requireNonNull(path, "path"));
            return this;
        }

        /**
         * Sets the clock by which rows expire; the default is the system's. Any thread may read it, with locks held, so
         * it must be quick and must not use the store. It is read only once a row has a deadline, and when a
         * snapshot or a transaction begins. If it goes back, rows that have expired stay so.
         */
        public Builder clock(InstantSource source) {
            this.clock = Objects.requireNonNull(source, "source");
            return this;
        }

        /**
         * Sets how much of {@link #maxMemory} may go to the old versions that open snapshots and transactions need:
         * more than 0, at most 1, and 0.25 by default. Past that the oldest of them fails, and writers go on.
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
         * Sets how large the log must be for a checkpoint; the default is 64 MiB. One also waits until the log is as
         * large as what it would write again.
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
         * Shows the figures of the store, its tables and its transfers in JMX until it is closed. Off by default.
         *
         * @param name from 1 to 255 characters, which no other open store of this JVM has
         */
        public Builder jmxName(String name) {
            TableDefinition.checkName("store", Objects.requireNonNull(name, "name"));
            this.jmxName = name;
            return this;
        }

        /**
         * Opens an empty store, or the one in the directory. If that is refused, the directory is as it was.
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
