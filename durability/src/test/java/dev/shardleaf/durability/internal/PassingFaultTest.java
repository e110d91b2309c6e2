package dev.shardleaf.durability.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an I/O error has kept from being done can be done once the error has passed. */
class PassingFaultTest {
    private static final Path STORE = Path.of("/store");
    private static final Path BACKUP = Path.of("/backup");

    private final FaultyDisk disk = new FaultyDisk();
    private final Directory directory = Directory.openToWrite(disk, STORE, Map.of());
    private final Directory.Writing writing = directory.start(new NoRows(), 64 << 20);

    @AfterEach
    void verifyAndClose() {
        directory.verify();
        directory.close();
        assertThat(disk.locked).isEmpty();
    }

    @Test
    void aCheckpointThatWasWantedForDroppedRowsIsTriedAgain() {
        int table = writing.log().appendTable("t", Map.of(), StoredState.OWNING);
        writing.log().appendRows(table, 0, 1, new RowBuffer().put(new byte[1], new byte[2 << 20]));
        writing.log().append(table, entries -> entries.dropTable(table));
        writing.upkeep().wantSweep();

        disk.failing = STORE.resolve(Folder.NEW_MANIFEST);
        assertThatThrownBy(writing.upkeep()::doWhatIsDue).hasMessage("Planted.");
        disk.failing = null;
        writing.upkeep().doWhatIsDue();
        assertThat(directory.use().logBytes()).isZero();
    }

    @Test
    void aBackupThatCannotListItsTargetLetsGoOfIt() {
        disk.failing = BACKUP;
        assertThatThrownBy(() -> directory.backup(BACKUP)).hasMessage("Planted.");
        disk.failing = null;
        directory.backup(BACKUP);
        assertThat(Directory.holdsStore(disk, BACKUP)).isTrue();
    }

    /** Keeps locks, and fails to open one file, or to list one directory while that is locked. */
    private static final class FaultyDisk extends ByteDisk {
        final Set<Path> locked = new HashSet<>();
        Path failing;

        @Override
        public DiskFile open(Path file, Access access) {
            failAt(file);
            return super.open(file, access);
        }

        @Override
        public Map<String, Long> list(Path path) {
            if (locked.contains(path.resolve(Folder.LOCK))) {
                failAt(path);
            }
            return super.list(path);
        }

        @Override
        public Lock tryLock(Path file, boolean shared) {
            return locked.add(file) ? undo -> locked.remove(file) : null;
        }

        private void failAt(Path path) {
            if (path.equals(failing)) {
                throw DiskException.other(path, "Planted.", new IOException());
            }
        }
    }

    private static final class NoRows implements Images {
        @Override
        public long bytes(int table, int partition) {
            return 0;
        }

        @Override
        public long totalBytes() {
            return 0;
        }

        @Override
        public void copy(int table, int partition, RunWriter out) {}
    }
}
