package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.Codecs;
import dev.shardleaf.DamagedStoreException;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.SalvageReport;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.durability.internal.StoredState;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Directories that must be refused, what a salvage makes of them, and tails that are only torn. */
class DamageTest {
    private static final Path SALVAGED = Path.of("/salvaged").toAbsolutePath();

    private final FakeDisk disk = new FakeDisk();
    private final Map<Long, String> rows = new TreeMap<>();

    /** Leaves a checkpoint, a bulk load, and three frames of log behind them. */
    private FakeStore write() {
        FakeStore store = FakeStore.open(disk);
        Table<Long, String> table = store.table(2);
        table.putAll(noting(0));
        store.store().checkpoint();
        FakeStore.bulkLoad(table, noting(4));
        for (long key = 8; key < 20; key += 4) {
            table.putAll(noting(key));
        }
        return store;
    }

    private Map<Long, String> noting(long from) {
        rows.putAll(FakeStore.rows(from, from + 4, 3));
        return FakeStore.rows(from, from + 4, 3);
    }

    private static Path file(String name) {
        return FakeStore.DIRECTORY.resolve(name);
    }

    private FakeDisk changed(Path file, UnaryOperator<byte[]> change) {
        FakeDisk copy = disk.afterProcessCrash();
        copy.put(
                file,
                change.apply(Objects.requireNonNull(disk.files().get(file)).clone()));
        return copy;
    }

    private FakeDisk flipped(Path file, int offset) {
        return changed(file, bytes -> {
            bytes[offset] ^= (byte) (1 << offset % 8);
            return bytes;
        });
    }

    private static <T extends Throwable> T refusal(FakeDisk damaged, long maxMemory, Class<T> type) {
        damaged.observer = (operation, file) -> {
            throw new AssertionError("A failed open did " + operation + " " + file);
        };
        Throwable thrown =
                catchThrowable(() -> FakeStore.open(damaged, FakeStore.DIRECTORY, Durability.SYNCED, maxMemory)
                        .close());
        damaged.observer = (operation, file) -> {};
        assertThat(thrown).isExactlyInstanceOf(type);
        assertThat(damaged.openFiles).isZero();
        return type.cast(thrown);
    }

    private static DamagedStoreException damage(FakeDisk damaged) {
        return refusal(damaged, FakeStore.MEMORY, DamagedStoreException.class);
    }

    private static Map<Long, String> salvage(FakeDisk damaged, Consumer<SalvageReport> check) {
        check.accept(Salvaged.run(damaged, FakeStore.DIRECTORY, SALVAGED));
        try (FakeStore store = FakeStore.open(damaged, SALVAGED, Durability.SYNCED, FakeStore.MEMORY)) {
            store.store().verify();
            Map<Long, String> found = new TreeMap<>();
            store.store()
                    .tableNames()
                    .forEach(name -> found.putAll(FakeStore.rowsOf(store.store()
                            .table(name, Codecs.LONG, Codecs.STRING)
                            .scan())));
            return found;
        }
    }

    @Test
    void everyFlippedByteIsRefusedByFileAndOffsetAndCostsASalvageOneFrame() {
        write().close();
        disk.files().forEach((file, bytes) -> {
            int counted = file.toString().endsWith(".spare") ? 0 : bytes.length;
            for (int offset = 0; offset < counted; offset++) {
                FakeDisk damaged = flipped(file, offset);
                DamagedStoreException damage = damage(damaged);
                assertThat(damage.file()).isEqualTo(file);
                assertThat(damage.offset()).isBetween(Math.max(0L, offset - 250), (long) offset);
                assertThat(damage).hasMessageContaining(file + " is damaged at offset " + damage.offset());
                if (offset % 7 == 0) {
                    Map<Long, String> saved = salvage(
                            damaged,
                            report -> assertThat(report.losses())
                                    .singleElement()
                                    .asString()
                                    .contains(file.toString()));
                    assertThat(rows).containsAllEntriesOf(saved);
                    assertThat(saved).hasSizeGreaterThanOrEqualTo(rows.size() - 4);
                }
            }
        });
        assertThat(salvage(disk, report -> assertThat(report.losses()).isEmpty()))
                .isEqualTo(rows);
    }

    @Test
    void aMissingOrShortenedFileIsRefused() {
        write().close();
        for (Path file : disk.files().keySet()) {
            if (!file.toString().endsWith(".spare")) {
                FakeDisk lacking = disk.afterProcessCrash();
                lacking.delete(file);
                assertThat(damage(lacking).file()).isEqualTo(file);
                assertThat(salvage(
                                lacking, report -> assertThat(report.losses()).isNotEmpty()))
                        .isNotEmpty();
                int length = file.toString().endsWith(".log") ? 10 : 50;
                assertThat(damage(changed(file, bytes -> Arrays.copyOf(bytes, length)))
                                .file())
                        .isEqualTo(file);
            }
        }
    }

    @Test
    void afterACleanCloseALogOfAnyOtherLengthIsDamaged() {
        write().close();
        Path log = file("0000000002.log");
        int size = Objects.requireNonNull(disk.files().get(log)).length;
        for (int length = 0; length < size + 30; length += length == size - 1 ? 2 : 1) {
            int kept = length;
            FakeDisk copy = changed(log, bytes -> Arrays.copyOf(bytes, kept));
            DamagedStoreException damage = damage(copy);
            assertThat(damage.file()).isEqualTo(log);
            assertThat(damage.offset()).isBetween(Math.min(length, size) - 100L, (long) length);
            if (length % 20 == 0) {
                assertThat(rows)
                        .containsAllEntriesOf(salvage(
                                copy, report -> assertThat(report.losses()).isNotEmpty()));
            }
        }
    }

    @Test
    void aFileFromAnEarlierCloseIsDamage() {
        write().close();
        Map<Path, byte[]> earlier = disk.files();
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(noting(20));
        }
        for (Path stale : List.of(file("0000000002.log"), file("shardleaf.manifest"))) {
            assertThat(damage(changed(stale, bytes -> earlier.get(stale))))
                    .hasMessageContaining("when the store was closed");
        }
    }

    @Test
    void aBackupAndASalvageAreClosedCleanlyToo() {
        Path backup = Path.of("/backup").toAbsolutePath();
        try (FakeStore store = write()) {
            store.store().backup(backup);
        }
        Salvaged.run(disk, FakeStore.DIRECTORY, SALVAGED);
        for (Path log : List.of(backup.resolve("0000000002.log"), SALVAGED.resolve("0000000001.log"))) {
            FakeDisk cut = changed(log, bytes -> Arrays.copyOf(bytes, bytes.length - 30));
            assertThatThrownBy(() -> FakeStore.open(cut, log.getParent(), Durability.SYNCED, FakeStore.MEMORY))
                    .isInstanceOf(DamagedStoreException.class);
        }
    }

    @Test
    void aCrashWhileAClosedStoreIsWrittenAgainIsNoDamage() {
        write().close();
        SplittableRandom random = new SplittableRandom(1);
        List<FakeDisk> crashes = new ArrayList<>();
        disk.observer = (operation, file) -> {
            crashes.add(disk.afterProcessCrash());
            crashes.add(disk.afterPowerCut(random));
        };
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().put(-1L, "more");
        }
        assertThat(crashes).hasSizeGreaterThan(20);
        crashes.forEach(crash -> assertThat(FakeStore.rowsIn(crash)).containsAllEntriesOf(rows));
    }

    @Test
    void afterACrashATailThatIsCutAnywhereLosesWholeBatchesFromTheEnd() {
        FakeStore open = write();
        byte[] whileOpen = Objects.requireNonNull(disk.files().get(file("shardleaf.manifest")));
        open.close();
        disk.put(file("shardleaf.manifest"), whileOpen);
        Path log = file("0000000002.log");
        int size = 4;
        for (int length = 36; length <= Objects.requireNonNull(disk.files().get(log)).length; length += 3) {
            int kept = length;
            FakeDisk torn = changed(log, bytes -> Arrays.copyOf(bytes, kept));
            try (FakeStore store = FakeStore.open(torn)) {
                assertThat(store.rows().size()).isIn(size, size + 4);
                size = store.rows().size();
                assertThat(store.rows()).isEqualTo(FakeStore.rows(0, size, 3));
                store.table().put(-1L, "after the tear");
            }
            assertThat(FakeStore.rowsIn(torn)).hasSize(size + 1);
        }
        assertThat(size).isEqualTo(rows.size());
    }

    @Test
    void theLastFrameIsDamagedAndNotTornOnceItIsVouchedFor() {
        try (FakeStore store = write()) {
            Path log = file("0000000002.log");
            int lastByte = 36 + (int) store.store().stats().logBytes() - 1;
            assertThat(FakeStore.rowsIn(flipped(log, lastByte))).hasSize(rows.size() - 4);
            store.catalog().doChores();
            assertThat(damage(flipped(log, lastByte)).file()).isEqualTo(log);
        }
    }

    @Test
    void aLogFileThatHasASuccessorMustBeWhole() {
        try (FakeStore store = write()) {
            disk.observer = (operation, file) -> {
                if (file.toString().endsWith(".rows")) {
                    throw DiskException.full(file, null);
                }
            };
            assertThatThrownBy(store.store()::checkpoint).isInstanceOf(DiskFullException.class);
            store.table().putAll(noting(20));
        }
        assertThat(FakeStore.rowsIn(disk.afterProcessCrash())).isEqualTo(rows);
        Path older = file("0000000002.log");
        assertThat(damage(changed(older, bytes -> Arrays.copyOf(bytes, 100))).file())
                .isEqualTo(older);
        disk.delete(file("0000000003.log"));
        assertThat(damage(disk)).hasMessageContaining("0000000003.log").hasMessageContaining("missing");
    }

    @Test
    void verifyFindsDamageUnderAnOpenStoreAndABackupDoesNotCopyIt() {
        try (FakeStore store = write()) {
            Path file = file("0000000001.rows");
            disk.put(file, Objects.requireNonNull(flipped(file, 60).files().get(file)));
            assertThatThrownBy(store.store()::verify).isInstanceOf(DamagedStoreException.class);
            assertThatThrownBy(() -> store.store().backup(SALVAGED))
                    .isInstanceOf(DamagedStoreException.class)
                    .hasMessageContaining(file.toString());
            assertThat(disk.list(SALVAGED)).isNullOrEmpty();
        }
    }

    @Test
    void aSalvageKeepsTheRowsOfATableWhoseCreationIsLost() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table(3).putAll(noting(0));
        }
        FakeDisk damaged = flipped(file("0000000001.log"), 70);
        assertThat(salvage(
                        damaged, report -> assertThat(report.losses()).anyMatch(loss -> loss.contains("salvaged-1"))))
                .isEqualTo(rows);
    }

    @Test
    void aSalvageKeepsTheRowsOfAPartitionWhoseOwningIsLost() {
        int owning;
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.store()
                    .table(
                            "t",
                            Codecs.LONG,
                            Codecs.STRING,
                            TableOptions.defaults().startOwning(false));
            owning = 36 + (int) store.store().stats().logBytes();
            table.partition(0).own();
            table.putAll(noting(0));
        }
        FakeDisk damaged = flipped(file("0000000001.log"), owning);
        assertThat(salvage(damaged, report -> assertThat(report.losses()).hasSize(1)))
                .isEqualTo(rows);
    }

    /** The most that is lost is a block of a run, or the frames in one sector of the log. */
    @ParameterizedTest
    @CsvSource({"0000000001.rows, 140", "0000000002.log, 6"})
    void aSalvageReadsRoundABadSector(String name, int mostLostRows) {
        rows.putAll(FakeStore.rows(0, 800, 1000));
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(FakeStore.rows(0, 700, 1000));
            store.store().checkpoint();
            FakeStore.rows(700, 800, 1000).forEach(store.table()::put);
        }
        disk.makeUnreadable(file(name), 50_000);

        assertThat(refusal(disk, FakeStore.MEMORY, StorageException.class)).hasMessageContaining("Could not read");
        Map<Long, String> saved =
                salvage(disk, report -> assertThat(report.losses()).contains("Could not read " + file(name)));
        assertThat(saved.size()).isBetween(rows.size() - mostLostRows, rows.size() - 1);
        assertThat(rows).containsAllEntriesOf(saved);
    }

    /** A long frame is read once for its checksum, and again for its rows. */
    @ParameterizedTest
    @CsvSource({"0000000001.rows, 1", "0000000002.log, 3"})
    void aSalvageCopiesNoZerosFromASectorThatFailsAfterItsChecksum(String name, int goodReads) {
        rows.putAll(FakeStore.rows(0, 2, 700_000));
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().put(0L, Objects.requireNonNull(rows.get(0L)));
            store.store().checkpoint();
            store.table().put(1L, Objects.requireNonNull(rows.get(1L)));
        }
        disk.makeUnreadable(file(name), 50_000, goodReads);
        if (name.endsWith(".log")) { // The rest of the salvage has counted on this frame, so it must be run again.
            assertThatThrownBy(() -> Salvaged.run(disk, FakeStore.DIRECTORY, SALVAGED))
                    .hasMessageContaining("Could not read " + file(name));
        }

        Map<Long, String> saved =
                salvage(disk, report -> assertThat(report.losses()).contains("Could not read " + file(name)));
        assertThat(saved.keySet())
                .allMatch(key -> Objects.equals(saved.get(key), rows.get(key)))
                .hasSize(1);
    }

    @Test
    void aSalvageGoesOnPastABadSectorThatHeldZeros() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().put(-1L, "\0".repeat(100_000));
            store.table().putAll(noting(0));
        }
        disk.makeUnreadable(file("0000000001.log"), 50_000);
        assertThat(salvage(disk, report -> assertThat(report.losses()).isNotEmpty()))
                .containsAllEntriesOf(rows);
    }

    @Test
    void aNewerFormatIsRefusedAndNotSalvaged() {
        write().close();
        FakeDisk newer = changed(file("shardleaf.manifest"), bytes -> {
            CRC32C crc = new CRC32C();
            bytes[8] = 3;
            crc.update(bytes, 0, 32);
            Bytes.putIntLittleEndian(bytes, 32, (int) crc.getValue());
            return bytes;
        });
        assertThat(refusal(newer, FakeStore.MEMORY, StorageException.class)).hasMessageContaining("format version 3");
        assertThatThrownBy(() -> Salvaged.run(newer, FakeStore.DIRECTORY, SALVAGED))
                .hasMessageContaining("format version 3");
    }

    @Test
    void anUnknownTableOptionIsRefused() {
        Map<String, String> properties = TableProperties.of(new TableDefinition("t", TableOptions.defaults(), "", ""));
        properties.put("from the future", "yes");
        try (FakeStore store = FakeStore.open(disk)) {
            ((StoreLog) store.catalog().catalog().journal()).log().appendTable("t", properties, StoredState.OWNING);
        }
        assertThat(refusal(disk.afterProcessCrash(), FakeStore.MEMORY, StorageException.class))
                .hasMessageContaining("from the future");
    }

    @Test
    void aDirectoryThatIsTooLargeForTheCapIsRefused() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(FakeStore.rows(0, 3000, 100));
        }
        assertThat(refusal(disk.afterProcessCrash(), 128 << 10, StoreFullException.class))
                .hasMessageContaining("131,072")
                .hasMessageContaining("Raise maxMemory");
    }
}
