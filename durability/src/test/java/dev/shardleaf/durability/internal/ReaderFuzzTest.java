package dev.shardleaf.durability.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Jazzer's targets. A normal run replays the seeds below; {@code JAZZER_FUZZ=1} with {@code -Dtest} naming one method
 * fuzzes it. A fuzzer cannot guess a checksum, so most targets put right ones around its bytes. Whatever the bytes, a
 * directory is read or refused as damaged, and a salvage of it is sound.
 */
@DisabledIfSystemProperty(named = "sun.misc.unsafe.memory.access", matches = "deny", disabledReason = "Jazzer uses it")
@Tag("slow")
class ReaderFuzzTest {
    private static final String FUZZ_TIME = "10m";
    private static final Path DIRECTORY = Path.of("/store");
    private static final Path SALVAGED = Path.of("/salvaged");
    private static final FileId LOG = new FileId(FileId.Kind.LOG, 7, 1);
    private static final FileId ROWS = new FileId(FileId.Kind.ROWS, 7, 1);
    private static final FileId MANIFEST = new FileId(FileId.Kind.MANIFEST, 7, 0);

    private static RowBuffer someRows(int valueBytes) {
        RowBuffer rows = new RowBuffer()
                .put(new byte[300], new byte[0])
                .remove(new byte[] {1})
                .put(new byte[20], new byte[2]);
        for (int key = 0; key < 12; key++) {
            rows.put(new byte[] {(byte) key}, new byte[valueBytes]);
        }
        return rows;
    }

    private static byte[] someBlock(int valueBytes) {
        FrameBuffer frame = new FrameBuffer();
        BlockFormat.encode(someRows(valueBytes), frame);
        return bodyOf(frame);
    }

    private static byte[] someLogEntries() {
        EntryWriter entries = new EntryWriter();
        entries.table(2, "u", Map.of("a", "b"), StoredState.EVICTED);
        entries.rows(1, 0, 5, someRows(1), someRows(1).bytes());
        entries.run(1, 0, runOf(someBlock(1)));
        entries.reset(2, 3);
        entries.state(2, 3, StoredState.RENTING, 9, -1);
        entries.nextId(2, 3, 1000);
        entries.dropTable(2);
        entries.setting("name", "value");
        return bodyOf(entries);
    }

    private static byte[] manifestOf(byte[] block) {
        EntryWriter entries = new EntryWriter();
        entries.table(1, "t", Map.of("a", "b"), StoredState.OWNING);
        entries.run(1, 0, runOf(block));
        entries.end(1);
        return bodyOf(entries);
    }

    private static StoredRun runOf(byte[] block) {
        return new StoredRun(
                1,
                FileId.HEADER_BYTES,
                FileFrameHeader.BYTES + (long) block.length,
                someRows(1).size(),
                true);
    }

    static Stream<byte[]> logEntries() {
        byte[] dropOfAnUnknownTable = {EntryType.DROP_TABLE, 7};
        return Stream.of(someLogEntries(), new byte[] {1, 1, 0, 0, -1, -1, -1, 127}, dropOfAnUnknownTable);
    }

    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void logEntries(byte @NotNull [] body) {
        check(file(MANIFEST, manifestOf(someBlock(1))), file(LOG, body), file(ROWS, someBlock(1)));
    }

    static Stream<byte[]> logFiles() {
        return Stream.of(file(LOG, someLogEntries(), new byte[0]), LOG.header());
    }

    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void logFiles(byte @NotNull [] log) {
        check(file(MANIFEST, manifestOf(someBlock(1))), log, file(ROWS, someBlock(1)));
    }

    static Stream<byte[]> blocks() {
        return Stream.of(someBlock(1), someBlock(100), new byte[] {2, -1, 1, 0, 0, 0, -1, -1, -1, 127});
    }

    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void blocks(byte @NotNull [] block) {
        check(file(MANIFEST, manifestOf(block)), file(LOG), file(ROWS, block));
    }

    static Stream<byte[]> manifests() {
        return Stream.of(manifestOf(someBlock(1)), someLogEntries());
    }

    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void manifests(byte @NotNull [] body) {
        check(file(MANIFEST, body), file(LOG, someLogEntries()), file(ROWS, someBlock(1)));
    }

    @Test
    void theSeedsAreSound() {
        assertThat(check(
                        file(MANIFEST, manifestOf(someBlock(1))),
                        file(LOG, someLogEntries()),
                        file(ROWS, someBlock(1))))
                .isEqualTo(3L * someRows(1).size());
    }

    /** Returns how many rows a salvage copied. */
    private static long check(byte[] manifest, byte[] log, byte[] rows) {
        ByteDisk disk = new ByteDisk();
        Folder folder = new Folder(disk, DIRECTORY, LOG.storeId());
        disk.files.putAll(Map.of(
                DIRECTORY.resolve(Folder.MANIFEST), manifest, folder.pathOf(LOG), log, folder.pathOf(ROWS), rows));
        long found = -1;
        try {
            found = countRows(disk, DIRECTORY);
        } catch (DiskException e) {
            if (e.kind() != DiskException.Kind.DAMAGED) {
                assertThat(e).hasMessageContaining("format version");
            }
        }
        Salvage salvage = Salvage.run(disk, DIRECTORY, SALVAGED);
        assertThat(countRows(disk, SALVAGED)).isEqualTo(salvage.rows());
        if (found >= 0) {
            assertThat(salvage.rows()).isEqualTo(found);
        } else {
            assertThat(salvage.losses()).isNotEmpty();
        }
        return salvage.rows();
    }

    private static long countRows(Disk disk, Path directory) {
        AtomicLong count = new AtomicLong();
        Survey.of(disk, directory, null).readAll((partition, rows) -> count.addAndGet(rows.size()));
        return count.get();
    }

    private static byte[] file(FileId id, byte[]... bodies) {
        ByteDisk disk = new ByteDisk();
        try (DiskFile file = new Folder(disk, DIRECTORY, id.storeId()).create(DIRECTORY, id)) {
            for (byte[] body : bodies) {
                FrameBuffer frame = new FrameBuffer();
                frame.putBytes(body, 0, body.length);
                frame.writeTo(file, id, file.size(), id.kind() == FileId.Kind.LOG ? file.size() : 0);
            }
        }
        return Objects.requireNonNull(disk.files.get(DIRECTORY));
    }

    private static byte[] bodyOf(FrameBuffer frame) {
        ByteDisk disk = new ByteDisk();
        int end = (int) frame.writeTo(disk.open(DIRECTORY, Disk.Access.CREATE), LOG, 0, 0);
        return Arrays.copyOfRange(Objects.requireNonNull(disk.files.get(DIRECTORY)), FileFrameHeader.BYTES, end);
    }
}
