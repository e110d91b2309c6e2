package dev.shardleaf.kafka;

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
 */
final class Persistence {
    private final HostSettings settings;
    private final RowLog log;
    private final Map<TopicPartition, Long> offsets = new HashMap<>();
    private final Position position = Position.emptyPosition();
    /** Kafka asks for an offset if, and only if, the store has a changelog. */
    private boolean hasChangelog;

    private boolean everChanged;
    private boolean changedSinceCommit;
    /** The last commit, unless it has been revoked. */
    private @Nullable Commit committed;
    /** What the files would come back with. */
    private @Nullable Commit written;

    Persistence(Path directory, StoreKind kind, Rows rows, HostSettings settings) {
        LogContents contents = LogContents.read(directory, kind);
        this.settings = settings;
        this.log = new RowLog(contents, kind, rows, settings.minRewriteBytes());
        this.committed = contents.commit();
        this.written = committed;
        if (committed != null) {
            offsets.putAll(committed.offsets());
            position.merge(committed.position());
        }
    }

    /** Returns the store's position, for the caller to advance. */
    Position position() {
        return position;
    }

    void load() {
        log.load();
    }

    /** Throws if a write to the files has failed. */
    void checkSound() {
        log.checkSound();
    }

    void record(byte[] key, byte @Nullable [] value) {
        if (written != null && !settings.commitsWhileRunning()) {
            // That commit could be weeks old by the next crash, and the changelog may by then have dropped removals.
            write(null);
        }
        everChanged = true;
        changedSinceCommit = true;
        log.add(key, value);
    }

    /** Keeps the files small. Call it when all changes to the rows have been recorded. */
    void tidy() {
        if (log.rewriteSome() && !settings.commitsWhileRunning()) {
            write(null); // No commit will come to end the rewrite.
        }
    }

    @Nullable
    Long committedOffset(TopicPartition changelog) {
        hasChangelog = true;
        return offsets.get(changelog);
    }

    void commit(Map<TopicPartition, Long> newOffsets) {
        if (!hasChangelog && !everChanged && !newOffsets.isEmpty()) {
            return; // Kafka is handing over an old checkpoint file, which speaks of the rows of another kind of store.
        }
        if (newOffsets.isEmpty()) {
            offsets.clear();
        }
        offsets.putAll(newOffsets);
        offsets.values().removeIf(Objects::isNull);
        // Kafka takes a corrupted store's offsets away, and restores it from the start: old rows would show through.
        committed = hasChangelog && offsets.isEmpty() ? null : new Commit(Map.copyOf(offsets), position.copy());
        if (settings.commitsWhileRunning() && (changedSinceCommit || !Objects.equals(committed, written))) {
            write(committed);
        }
        changedSinceCommit = false;
    }

    void close() {
        try {
            if (changedSinceCommit && !hasChangelog && !settings.exactlyOnce()) {
                write(new Commit(
                        Map.of(), position.copy())); // These rows are nowhere else, and RocksDB keeps them too.
            } else if (!changedSinceCommit && !Objects.equals(committed, written)) {
                write(committed);
            }
        } finally {
            log.close();
        }
    }

    private void write(@Nullable Commit commit) {
        log.mark(commit);
        written = commit;
    }
}
