package dev.shardleaf.kafka;

import static java.lang.System.Logger.Level.WARNING;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a persistent store comes back with: the rows, offsets and position of one commit, or nothing at all. Kafka
 * asks the store for its offsets and restores from there, so either is right, and the files need no sync for each commit.
 *
 * <p>What to do with files that have lost a part depends on whether the store has a changelog, which shows only later: Kafka
 * asks for the offset of such a store before it uses it. Until then those files are left as they are.
 */
final class Persistence {
    private final HostSettings settings;
    private final StoreKind kind;
    private final Rows rows;
    private final LogContents found;
    private final Map<TopicPartition, Long> offsets = new HashMap<>();
    private final Position position = Position.emptyPosition();
    /** Null until it is decided what the store comes back with. */
    private @Nullable RowLog log;
    /** Kafka asks for an offset if, and only if, the store has a changelog. */
    private boolean hasChangelog;

    private boolean everChanged;
    private boolean changedSinceCommit;
    /** The last commit, unless it has been revoked. */
    private @Nullable CommittedOffsets committed;
    /** What the files would come back with. */
    private @Nullable CommittedOffsets written;

    Persistence(Path directory, StoreKind kind, Rows rows, HostSettings settings) {
        this.settings = settings;
        this.kind = kind;
        this.rows = rows;
        this.found = LogContents.read(directory, kind);
        if (found.loss() == null) {
            startFrom(found);
        }
    }

    boolean isDecided() {
        return log != null;
    }

    /** Returns the store's position, for the caller to advance. */
    Position position() {
        return position;
    }

    void load() {
        log().load();
    }

    /** Throws if the files have been deleted or replaced. */
    void checkPresent() {
        log().checkPresent();
    }

    void record(byte[] key, byte @Nullable [] value) {
        if (written != null && !settings.commitsWhileRunning()) {
            // That commit could be weeks old by the next crash, and the changelog may by then have dropped removals.
            write(null);
        }
        everChanged = true;
        changedSinceCommit = true;
        log().add(key, value);
    }

    /** Keeps the files small. Call it when all changes to the rows have been recorded. */
    void tidy() {
        if (log().rewriteSome() && !settings.commitsWhileRunning()) {
            write(null); // No commit will come to end the rewrite.
        }
    }

    @Nullable
    Long committedOffset(TopicPartition changelog) {
        hasChangelog = true;
        log();
        return offsets.get(changelog);
    }

    void commit(Map<TopicPartition, Long> newOffsets) {
        if (!hasChangelog && !everChanged && !newOffsets.isEmpty()) {
            return; // Kafka is handing over an old checkpoint file, which speaks of the rows of another kind of store.
        }
        checkPresent();
        if (newOffsets.isEmpty()) {
            offsets.clear();
        }
        offsets.putAll(newOffsets);
        offsets.values().removeIf(Objects::isNull);
        // Kafka takes a corrupted store's offsets away, and restores it from the start: old rows would show through.
        committed =
                hasChangelog && offsets.isEmpty() ? null : new CommittedOffsets(Map.copyOf(offsets), position.copy());
        if (settings.commitsWhileRunning() && (changedSinceCommit || !Objects.equals(committed, written))) {
            write(committed);
        }
        changedSinceCommit = false;
    }

    void close() {
        if (log == null) {
            return;
        }
        try {
            if (log.hasFailed()) {
                return;
            }
            if (changedSinceCommit && !hasChangelog && !settings.exactlyOnce()) {
                write(new CommittedOffsets(
                        Map.of(), position.copy())); // These rows are nowhere else, and RocksDB keeps them too.
            } else if (!changedSinceCommit && !Objects.equals(committed, written)) {
                write(committed);
            }
        } finally {
            log.close();
        }
    }

    private RowLog log() {
        return log != null ? log : startFrom(afterLoss(Objects.requireNonNull(found.loss())));
    }

    private LogContents afterLoss(LogContents.Loss loss) {
        if (hasChangelog) {
            // Not from an earlier commit: that could be weeks old, and the changelog may have dropped removals since.
            LogContents.LOG.log(WARNING, loss.where() + ". The store is restored from the start of its changelog.");
            return LogContents.nothing(found.directory());
        }
        if (loss.maybePowerCut()) {
            LogContents.LOG.log(WARNING, loss.where() + ". The store goes back to the last commit before that.");
            return found;
        }
        throw new BrokenStoreException(
                "%s, and the store has no changelog to be restored from. Put back a whole copy of %s, or delete that directory to start empty."
                        .formatted(loss.where(), found.directory()),
                null);
    }

    private RowLog startFrom(LogContents contents) {
        log = new RowLog(contents, kind, rows, settings.minRewriteBytes());
        committed = contents.commit();
        written = committed;
        if (committed != null) {
            offsets.putAll(committed.offsets());
            position.merge(committed.position());
        }
        return log;
    }

    private void write(@Nullable CommittedOffsets commit) {
        log().mark(commit);
        written = commit;
    }
}
