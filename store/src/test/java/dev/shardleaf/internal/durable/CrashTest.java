package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Durability;
import dev.shardleaf.ShardleafException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Crashes a store before every one of its file operations, both by a power cut and as a process, and some of the
 * recoveries before every one of theirs. Each partition must come back as it was at some moment since its last promise.
 */
@Tag("slow")
class CrashTest {
    private static final boolean LONG = Boolean.getBoolean("shardleaf.long");

    /** A disk after a crash, the first and last states of the model that it may hold, and the first after a power cut. */
    private record Crash(String where, FakeDisk disk, int earliest, int latest, int synced) {
        Crash then(String next, FakeDisk nextDisk, int nextEarliest) {
            return new Crash(where + ", " + next, nextDisk, nextEarliest, latest, synced);
        }
    }

    private final List<Map<String, List<Workload.Kept>>> history = new ArrayList<>(List.of(Map.of()));
    private final List<Crash> crashes = new ArrayList<>();
    private final FakeDisk disk = new FakeDisk();
    private SplittableRandom random = new SplittableRandom();
    private @Nullable Workload workload;
    private int lastSynced;
    private int checked;

    static Stream<Arguments> runs() {
        List<Durability> modes = List.of(Durability.values());
        return LongStream.range(0, LONG ? 300 : 3).mapToObj(seed -> Arguments.of(seed, modes.get((int) seed % 3)));
    }

    @ParameterizedTest(name = "seed {0}, {1}")
    @MethodSource("runs")
    void everyCrashKeepsEveryPromise(long seed, Durability durability) {
        random = new SplittableRandom(seed);
        disk.observer = (operation, file) -> crash(operation + " " + file, durability);
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Workload steps = new Workload(store.store(), random.split(), this::noteChange);
            workload = steps;
            for (int step = 0; step < 40; step++) {
                steps.step();
                assertThat(Workload.observe(store.store())).isEqualTo(steps.model());
                switch (random.nextInt(10)) {
                    case 0 -> checkpointBesideWrites(store, steps, durability);
                    case 1, 2 -> {
                        store.catalog().doChores();
                        lastSynced = history.size() - 1;
                    }
                    default -> {}
                }
                checkCrashes();
            }
            store.store().verify();
        }
        lastSynced = history.size() - 1;
        crash("the end", durability);
        checkCrashes();
        assertThat(checked).isGreaterThan(100);
        assertThat(disk.openFiles).isZero();
    }

    private void noteChange() {
        history.add(Objects.requireNonNull(workload).model());
    }

    /** Lets operations in at each point where the checkpoint holds no lock of the log's. */
    private void checkpointBesideWrites(FakeStore store, Workload steps, Durability durability) {
        FakeDisk.Observer plain = disk.observer;
        disk.observer = new FakeDisk.Observer() {
            @Override
            public void before(String operation, Path file) {
                crash(operation + " " + file, durability);
                if (file.toString().endsWith(".rows") || file.toString().endsWith(".new")) {
                    disk.observer = plain;
                    steps.stepBesideCheckpoint();
                    disk.observer = this;
                }
            }
        };
        store.store().checkpoint();
        disk.observer = plain;
    }

    private void crash(String where, Durability durability) {
        int acknowledged = history.size() - 1;
        int afterPowerCut = durability == Durability.SYNCED ? acknowledged : lastSynced;
        int afterKill = durability == Durability.BACKGROUND ? lastSynced : acknowledged;
        crashes.add(new Crash(
                "power cut before " + where,
                disk.afterPowerCut(random),
                afterPowerCut,
                acknowledged + 1,
                afterPowerCut));
        crashes.add(new Crash(
                "kill before " + where, disk.afterProcessCrash(), afterKill, acknowledged + 1, afterPowerCut));
    }

    private void checkCrashes() {
        crashes.forEach(crash -> check(crash, random.nextInt(16) == 0));
        crashes.clear();
    }

    private void check(Crash crash, boolean crashesAgain) {
        List<Crash> again = new ArrayList<>();
        if (crashesAgain) {
            crash.disk().observer = (operation, file) -> {
                String where = " before " + operation + " " + file;
                again.add(crash.then("kill" + where, crash.disk().afterProcessCrash(), crash.earliest()));
                again.add(crash.then("power cut" + where, crash.disk().afterPowerCut(random), crash.synced()));
            };
        }
        FakeDisk served;
        Map<String, List<Workload.Kept>> found;
        try (FakeStore store = FakeStore.open(crash.disk())) {
            crash.disk().observer = (operation, file) -> {};
            served = crash.disk().afterPowerCut(random);
            found = Workload.observe(store.store());
            checkAgainstHistory(crash, found);
            store.store().verify();
        } catch (ShardleafException e) {
            throw new AssertionError(crash.where(), e);
        }
        checked++;
        if (crashesAgain) {
            try (FakeStore store = FakeStore.open(served)) {
                assertThat(Workload.observe(store.store()))
                        .as("what an open has shown stays: %s", crash.where())
                        .isEqualTo(found);
            }
        }
        again.forEach(second -> check(second, false));
    }

    private void checkAgainstHistory(Crash crash, Map<String, List<Workload.Kept>> found) {
        var allowed = history.subList(crash.earliest(), Math.min(history.size(), crash.latest() + 1));
        for (String table : Workload.TABLES) {
            for (int i = 0; i < Workload.PARTITIONS; i++) {
                int number = i;
                Function<Map<String, List<Workload.Kept>>, Optional<Workload.Kept>> partition =
                        tables -> Optional.ofNullable(tables.get(table)).map(partitions -> partitions.get(number));
                assertThat(allowed.stream().map(partition).toList())
                        .as("partition %d of %s after a %s", number, table, crash.where())
                        .contains(partition.apply(found));
            }
        }
    }
}
