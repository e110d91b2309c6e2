package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A power cut and a kill before every file operation, while commits move money between tables and checkpoints run. */
@Tag("slow")
class CommitCrashTest {
    private static final int ACCOUNTS = 30;
    private static final int TOTAL = 2 * ACCOUNTS * 100;

    /** A disk after a crash, and the first commit that it may end with. */
    private record Crash(FakeDisk disk, long earliest) {}

    private final SplittableRandom random = new SplittableRandom(8);
    private final FakeDisk disk = new FakeDisk();
    private final List<Crash> crashes = new ArrayList<>();
    private long acknowledged;
    private boolean committing;

    @ParameterizedTest
    @EnumSource(Durability.class)
    void aCommitSurvivesWholeOrNotAtAll(Durability durability) {
        try (FakeStore fake = FakeStore.open(disk, durability)) {
            Store store = fake.store();
            List<Table<Long, Long>> tables = accounts(store);
            tables.forEach(table -> LongStream.range(0, ACCOUNTS).forEach(key -> table.put(key, 100L)));
            count(store).put(0L, 0L);
            store.sync();
            disk.observer = (operation, file) -> {
                crashes.add(new Crash(disk.afterPowerCut(random), durability == Durability.SYNCED ? acknowledged : 0));
                crashes.add(
                        new Crash(disk.afterProcessCrash(), durability == Durability.BACKGROUND ? 0 : acknowledged));
                if (!committing && file.toString().endsWith(".rows")) {
                    move(store);
                }
            };
            for (int step = 1; step <= (Boolean.getBoolean("shardleaf.long") ? 1_000 : 16); step++) {
                move(store);
                if (step % 8 == 0) {
                    store.checkpoint();
                }
            }
            disk.observer = (operation, file) -> {};
        }
        assertThat(crashes).hasSizeGreaterThan(30).allSatisfy(CommitCrashTest::check);
    }

    /** Empties some accounts into others, which may be new. */
    private void move(Store store) {
        committing = true;
        List<Table<Long, Long>> tables = accounts(store);
        store.transact(transaction -> {
            for (int i = 0; i < 5; i++) {
                Table<Long, Long> from = tables.get(i % 2);
                Table<Long, Long> to = tables.get(1 - i % 2);
                long payer = random.nextInt(ACCOUNTS);
                long payee = random.nextInt(ACCOUNTS);
                long sum = Objects.requireNonNullElse(transaction.get(from, payer), 0L)
                        + Objects.requireNonNullElse(transaction.get(to, payee), 0L);
                transaction.remove(from, payer);
                transaction.put(to, payee, sum);
            }
            transaction.put(count(store), 0L, acknowledged + 1);
        });
        acknowledged++;
        committing = false;
    }

    private static void check(Crash crash) {
        try (FakeStore fake = FakeStore.open(crash.disk())) {
            long total = accounts(fake.store()).stream()
                    .flatMap(Table::stream)
                    .mapToLong(Map.Entry::getValue)
                    .sum();
            assertThat(total).isEqualTo(TOTAL);
            assertThat(count(fake.store()).get(0L)).isGreaterThanOrEqualTo(crash.earliest());
            fake.store().verify();
        }
    }

    private static List<Table<Long, Long>> accounts(Store store) {
        TableOptions options = TableOptions.defaults().partitions(3);
        return List.of(
                store.table("tree", Codecs.LONG, Codecs.LONG, options),
                store.table("hash", Codecs.LONG, Codecs.LONG, options.index(IndexKind.HASH)));
    }

    private static Table<Long, Long> count(Store store) {
        return store.table("count", Codecs.LONG, Codecs.LONG);
    }
}
