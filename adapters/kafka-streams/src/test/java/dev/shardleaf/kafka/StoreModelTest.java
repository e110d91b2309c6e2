package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares a persistent store with a sorted map, through writes under open iterators, commits, rewrites, closes and kills. */
class StoreModelTest {
    private static final int STEPS = Boolean.getBoolean("shardleaf.long") ? 10_000 : 1_000;
    /** Around the stem of 992 bytes, the table's limit of 1,024, and far past both. */
    private static final int[] LONG_PADDINGS = {990, 991, 992, 1022, 3000};

    private static final byte[] ALPHABET = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

    private final ShardleafStores stores = ShardleafStores.withMaxMemory(8 << 20);
    private final List<OpenScan> scans = new ArrayList<>();
    private TreeMap<Bytes, Bytes> model = new TreeMap<>();
    private TreeMap<Bytes, Bytes> committed = new TreeMap<>();
    private Long committedOffset;
    private SplittableRandom random;
    private Task task;

    private record OpenScan(KeyValueIterator<Bytes, byte[]> actual, Iterator<Map.Entry<Bytes, Bytes>> expected) {}

    @ParameterizedTest(name = "seed {0}, transactional {1}")
    @CsvSource({"1, false", "2, false", "3, true"})
    void agreesWithSortedMap(long seed, boolean transactional, @TempDir Path directory) throws IOException {
        random = new SplittableRandom(seed);
        var config = Task.with(
                transactional ? Task.TRANSACTIONAL : Task.AT_LEAST_ONCE,
                HostSettings.MIN_REWRITE_BYTES_CONFIG,
                transactional ? 4096L : 256 << 10);
        task = new Task(stores.persistentKeyValueStore("rows"), directory, config);
        assertThat(task.offset()).isNull();
        int restartsAmidRewrites = 0;
        for (long step = 0; step < STEPS; step++) {
            boolean rewriting = Files.exists(task.file("rows.next"));
            int choice = rewriting && random.nextInt(3) == 0 ? 96 + random.nextInt(4) : random.nextInt(100);
            if (choice < 3) {
                writeWithoutReading();
            } else if (choice < 55) {
                write();
            } else if (choice < 62) {
                openScan();
            } else if (choice < 85) {
                advanceScan();
            } else if (choice < 98) {
                task.commit(step);
                committed = new TreeMap<>(model);
                committedOffset = step;
            } else {
                restartsAmidRewrites += rewriting ? 1 : 0;
                restart();
            }
            if (random.nextBoolean()) {
                assertThat(task.store.approximateNumEntries()).isEqualTo(model.size());
            }
        }
        assertThat(restartsAmidRewrites).isPositive();
        stores.verify();
        task.close();
        assertThat(stores.reservedBytes()).isZero();
    }

    private void write() {
        Bytes key = key();
        byte[] value = value();
        switch (random.nextInt(6)) {
            case 0 -> assertThat(Bytes.wrap(task.store.delete(key))).isEqualTo(model.remove(key));
            case 1 -> {
                assertThat(Bytes.wrap(task.store.putIfAbsent(key, value))).isEqualTo(model.get(key));
                model.computeIfAbsent(key, absent -> Bytes.wrap(value));
            }
            case 2 -> task.store.putAll(batch());
            case 3 ->
                task.restore(batch().stream()
                        .map(row -> new ConsumerRecord<>("log", 0, 0, row.key.get(), row.value))
                        .toList());
            default -> {
                task.store.put(key, value);
                model.compute(key, (same, old) -> Bytes.wrap(value));
            }
        }
        assertThat(Bytes.wrap(task.store.get(key))).isEqualTo(model.get(key));
    }

    /** Long enough for writes to wait, with single puts and batches that must keep their order. */
    private void writeWithoutReading() {
        for (int left = random.nextInt(60); left > 0; left--) {
            if (random.nextInt(10) == 0) {
                task.store.putAll(batch());
            } else {
                batch().forEach(row -> task.store.put(row.key, row.value));
            }
        }
    }

    private List<KeyValue<Bytes, byte[]>> batch() {
        var batch = new ArrayList<KeyValue<Bytes, byte[]>>();
        for (int left = random.nextInt(12); left > 0; left--) {
            var row = KeyValue.pair(key(), value());
            batch.add(row);
            model.compute(row.key, (same, old) -> Bytes.wrap(row.value));
        }
        return batch;
    }

    private void openScan() {
        Bytes from = random.nextInt(3) == 0 ? null : key();
        Bytes to = random.nextInt(3) == 0 ? null : key();
        NavigableMap<Bytes, Bytes> expected = new TreeMap<>(model);
        if (from != null && random.nextInt(3) == 0) {
            expected.keySet()
                    .removeIf(key -> !Arrays.equals(
                            Arrays.copyOf(key.get(), Math.min(key.get().length, from.get().length)), from.get()));
            scans.add(new OpenScan(
                    task.store.prefixScan(from.get(), new ByteArraySerializer()),
                    expected.entrySet().iterator()));
            return;
        }
        expected.keySet()
                .removeIf(key -> (from != null && key.compareTo(from) < 0) || (to != null && key.compareTo(to) > 0));
        scans.add(
                random.nextBoolean()
                        ? new OpenScan(
                                task.store.range(from, to), expected.entrySet().iterator())
                        : new OpenScan(
                                task.store.reverseRange(from, to),
                                expected.descendingMap().entrySet().iterator()));
    }

    private void advanceScan() {
        if (!scans.isEmpty()) {
            OpenScan scan = scans.get(random.nextInt(scans.size()));
            if (!advance(scan, random.nextInt(30))) {
                scan.actual.close();
                scans.remove(scan);
            }
        }
    }

    private static boolean advance(OpenScan scan, int rows) {
        for (int i = 0; i < rows; i++) {
            assertThat(scan.actual.hasNext()).isEqualTo(scan.expected.hasNext());
            if (!scan.expected.hasNext()) {
                return false;
            }
            var expected = scan.expected.next();
            assertThat(scan.actual.peekNextKey()).isEqualTo(expected.getKey());
            var actual = scan.actual.next();
            assertThat(Map.entry(actual.key, Bytes.wrap(actual.value))).isEqualTo(expected);
        }
        return true;
    }

    private void restart() throws IOException {
        scans.forEach(scan -> advance(scan, Integer.MAX_VALUE));
        scans.clear();
        if (random.nextBoolean()) {
            task.kill();
        } else {
            task.close();
        }
        task.init();
        model = new TreeMap<>(committed);
        assertThat(task.offset()).isEqualTo(committedOffset);
        advance(new OpenScan(task.store.all(), model.entrySet().iterator()), Integer.MAX_VALUE);
    }

    /** Few keys, so that they collide: up to three bytes, after a long run of one byte for a third of them. */
    private Bytes key() {
        int padding = random.nextInt(3) == 0 ? LONG_PADDINGS[random.nextInt(LONG_PADDINGS.length)] : 0;
        byte[] key = new byte[padding + random.nextInt(padding == 0 ? 4 : 3)];
        Arrays.fill(key, random.nextBoolean() ? (byte) 0xFF : 1);
        for (int i = padding; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return Bytes.wrap(key);
    }

    private byte[] value() {
        if (random.nextInt(4) == 0) {
            return null;
        }
        byte[] value = new byte[random.nextInt(300) == 0 ? 70_000 : random.nextInt(20)];
        random.nextBytes(value);
        return value;
    }
}
