package dev.shardleaf.internal.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.durability.internal.Admission;
import dev.shardleaf.durability.internal.Directory;
import dev.shardleaf.durability.internal.Log;
import dev.shardleaf.durability.internal.Upkeep;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.journal.TableJournal;
import dev.shardleaf.internal.lineage.Lineage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Journal} of a store in a directory. It refuses all changes until it is started, as a read-only one never
 * is.
 */
final class StoreLog implements Journal {
    /** The room that a commit takes for a run: enough for a reset, the run and a state. */
    private static final int COMMIT_BYTES_PER_RUN = 96;

    private static final int ENTRY_BYTES = 64;

    final DirectorySettings settings;

    /** The tables' secrets derive from this. */
    final KeyedHash secret;

    /** The partitions' implied lineages derive from this. */
    final long identity;

    /** The live tables by their ids. */
    final Map<Integer, TableLog> tables = new ConcurrentHashMap<>();

    /** The memory of the store, which its closures are known by. It is set before the store is handed to anyone. */
    Object pool = this;

    private final AtomicLong syncsWanted = new AtomicLong();
    private final AtomicLong syncsDone = new AtomicLong();

    // Set before the store is handed to anyone.
    private Directory.@Nullable Writing writing;
    private Runnable whenCheckpointIsDue = () -> {};
    private Runnable whenRoomIsLow = () -> {};

    StoreLog(DirectorySettings settings, KeyedHash secret, long identity) {
        this.secret = secret;
        this.identity = identity;
        this.settings = settings;
    }

    void start(Directory.Writing parts, Runnable wakeUpkeep, Runnable wakeSync) {
        whenRoomIsLow = wakeSync;
        writing = parts;
        whenCheckpointIsDue = wakeUpkeep;
    }

    Log log() {
        return writing().log();
    }

    Upkeep upkeep() {
        return writing().upkeep();
    }

    Admission admission() {
        return writing().admission();
    }

    /** Lets no write be acknowledged until what has been recorded so far is synced, whatever the mode. */
    void syncBeforeAcknowledging() {
        syncsWanted.incrementAndGet();
    }

    /** Ends what is still under way, once no one can write any more. */
    void windUp() {
        if (writing != null) {
            upkeep().copies().closeAll();
        }
        tables.values().forEach(table -> table.leases.forEach(PartitionLog::endLease));
    }

    TableLog register(int id, TableDefinition definition, PartitionState initialState) {
        TableLog table = new TableLog(this, id, definition.name(), entryBytes(definition), initialState);
        tables.put(id, table);
        return table;
    }

    @Override
    public TableJournal create(TableDefinition definition, PartitionState initialState, TableJournal replaced) {
        Map<String, String> properties = TableProperties.of(definition);
        checkStorable(definition.name());
        properties.values().forEach(StoreLog::checkStorable);
        int[] id = {0};
        admitting(() -> log().commit(entryBytes(definition), () -> {
            replaced.dropped();
            id[0] = log().appendTable(definition.name(), properties, Conversions.stored(initialState));
        }));
        return register(id[0], definition, initialState);
    }

    @Override
    public void admit(int partitions) {
        admitting(() -> log().admit(ENTRY_BYTES + (long) partitions * (ENTRY_BYTES + Lineage.MAX_STORED_BYTES)));
    }

    @Override
    public boolean tryAdmit() {
        if (writing == null) {
            return false;
        }
        try {
            admit(1);
            return true;
        } catch (StorageException e) {
            return false;
        }
    }

    @Override
    public void pace() {
        Closures.admitWrite(pool);
        if (upkeep().isCheckpointOverdue()) {
            whenCheckpointIsDue.run();
        }
        try {
            admission().pace();
        } catch (DiskException e) {
            throw refusal(e);
        }
    }

    @Override
    public void reserve(long bytes, boolean onlyRemovals) {
        pace();
        try {
            admission().reserve(bytes, onlyRemovals);
        } catch (DiskException e) {
            throw refusal(e);
        }
    }

    @Override
    public void reserveAtOnce(long bytes, boolean onlyRemovals) {
        admitting(() -> admission().reserveAtOnce(bytes, onlyRemovals));
    }

    @Override
    public void makeRoomForFile(long bytes) {
        Closures.admitWrite(pool);
        Conversions.onDisk(() -> admission().makeRoomForRuns(bytes));
    }

    @Override
    public void runLoad(long bytes, Runnable commit) {
        Closures.admitWrite(pool);
        Conversions.onDisk(() -> admission().runLoad(bytes, commit));
    }

    @Override
    public void unreserve(long bytes) {
        if (bytes > 0) {
            log().unreserve(bytes);
        }
    }

    @Override
    public void atomically(Runnable action) {
        log().atomically(action);
    }

    @Override
    public void acknowledge() {
        try {
            long wanted = syncsWanted.get();
            if (wanted > syncsDone.get()) {
                log().awaitSynced();
                syncsDone.accumulateAndGet(wanted, Math::max);
            }
            switch (settings.durability()) {
                case SYNCED -> awaitSynced();
                case WRITTEN -> log().awaitWritten();
                case BACKGROUND -> log().awaitRoom();
            }
        } catch (DiskException e) {
            throw unacknowledged(e);
        }
    }

    @Override
    public void sync() {
        try {
            if (writing != null) {
                log().awaitSynced();
            }
        } catch (DiskException e) {
            throw unacknowledged(e);
        }
    }

    @Override
    public void commit(int runs, long lineageBytes, Runnable action) {
        admitting(() -> log().commit((long) runs * COMMIT_BYTES_PER_RUN + lineageBytes, action));
    }

    /**
     * Runs a step that the disk may refuse. The steps of every write catch for themselves, so as to allocate nothing.
     */
    void admitting(Runnable step) {
        try {
            step.run();
        } catch (DiskException e) {
            throw refusal(e);
        }
    }

    private void awaitSynced() {
        log().awaitSynced();
        if (log().wantsToGrow()) {
            whenRoomIsLow.run();
        }
    }

    private StorageException refusal(DiskException e) {
        if (e.kind() == DiskException.Kind.FULL) {
            upkeep().wantRoom();
        }
        return Conversions.failure(e);
    }

    private Directory.Writing writing() {
        if (writing == null) {
            throw new IllegalStateException(
                    "The store in " + settings.path() + " is read-only. Open it without readOnly to change it.");
        }
        return writing;
    }

    private static StorageException unacknowledged(DiskException e) {
        StorageException failure = Conversions.failure(e);
        failure.addSuppressed(new ShardleafException("The change shows in memory, but a crash may lose it."));
        return failure;
    }

    /** Returns the most that a table's entry takes, in the log or in a manifest. */
    static long entryBytes(TableDefinition definition) {
        long bytes = ENTRY_BYTES + textBytes(definition.name());
        for (Map.Entry<String, String> property : TableProperties.of(definition).entrySet()) {
            bytes += textBytes(property.getKey()) + textBytes(property.getValue());
        }
        return bytes;
    }

    private static long textBytes(String text) {
        return Integer.BYTES + (long) text.getBytes(UTF_8).length;
    }

    private static void checkStorable(String text) {
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw new IllegalArgumentException(
                    "'" + text + "' has half of a surrogate pair, which cannot be stored. Use well-formed text.");
        }
    }
}
