package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Timed;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Deadlines between two nodes, whose clocks need not agree. */
class DeadlineTransferTest extends TwoNodes {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);

    private final AtomicReference<Instant> timeThere = new AtomicReference<>(START);
    private final AtomicReference<Instant> timeHere = new AtomicReference<>(START);
    private final Store there = newStore(Store.builder().clock(timeThere::get));
    private final Store here = newStore(Store.builder().clock(timeHere::get));
    private final SupplyServer supplier = closeLater(SupplyServer.builder(there).start());
    private final Table<Long, String> users = there.table(
            USERS, Codecs.LONG, Codecs.STRING, TableOptions.defaults().timeToLive(HOUR));

    private Transfer.Builder follow() {
        return Transfer.builder(here, supplier.address(), USERS).follow(true);
    }

    @Test
    void aBackupHidesByItsOwnClockAndRemovesOnlyAfterItsSource() {
        LongStream.range(0, 100).forEach(key -> users.put(key, valueOf(key), HOUR.multipliedBy(1 + key % 2)));
        Set<Instant> supplied = ConcurrentHashMap.newKeySet();
        Transfer transfer = run(follow().entryInitializer(row -> {
            supplied.add(row.deadline());
            return true;
        }));
        Table<Long, String> copy = users(here);
        assertThat(supplied).containsOnly(START.plus(HOUR), START.plus(HOUR).plus(HOUR));
        assertThat(copy.options().timeToLive()).contains(HOUR);
        assertThat(copy.getWithDeadline(0L)).isEqualTo(users.getWithDeadline(0L));

        timeThere.set(START.plus(HOUR));
        there.removeExpired();
        transfer.await(WAIT);
        assertThat(copy.size()).isEqualTo(50);

        timeHere.set(START.plus(Duration.ofDays(1)));
        here.removeExpired();
        assertThat(copy.size()).isZero();
        assertThat(here.stats().usedBytes()).isPositive();

        transfer.handoff(WAIT);
        here.removeExpired();
        assertThat(here.stats().usedBytes()).isZero();
    }

    @Test
    void rowsThatDifferOnlyInTheirDeadlinesAreCopiedAgain() {
        users.put(1L, "same");
        users(here).put(1L, "same");
        run(follow().replace(true));
        assertThat(users(here).getWithDeadline(1L)).isEqualTo(new Timed<>("same", START.plus(HOUR)));
    }

    @Test
    void aHandoffMakesUpForTheHostsRowsThatExpiredAtTheSource() {
        users.put(0L, "supplied", Table.NEVER);
        LongStream.range(10, 1000).forEach(key -> users.put(key, valueOf(key)));
        Transfer transfer = start(follow().maxBytesPerSecond(1));
        for (Table<Long, String> node : List.of(users, users(here))) {
            node.put(1L, "expires", START.plusSeconds(1));
            node.put(2L, "expires too", START.plusSeconds(2));
            node.put(3L, "stays", START.plus(HOUR).plus(HOUR));
        }
        timeThere.set(START.plus(HOUR));
        there.removeExpired();
        transfer.maxBytesPerSecond(Long.MAX_VALUE);

        transfer.handoff(WAIT);

        assertThat(contents(users(here))).isEqualTo(Map.of(0L, "supplied", 3L, "stays"));
    }

    @Test
    void aListenerHearsThatACopyHasArrivedAndThenOfItsChanges() {
        users.put(1L, "copied");
        List<String> heard = new ArrayList<>();
        try (Subscription subscription = users(here).listen(new ChangeListener<>() {
            @Override
            public void onChange(Change<Long, String> change) {
                heard.add(change.cause() + " " + change.key());
            }

            @Override
            public void onReceive(int partition) {
                heard.add("received " + partition);
            }
        })) {
            Transfer transfer = run(follow());
            users.put(2L, "followed", Table.NEVER);
            timeThere.set(START.plus(HOUR));
            there.removeExpired();
            transfer.handoff(WAIT);
        }
        assertThat(heard).containsExactly("received 0", "PUT 2", "REMOVED 1");
    }
}
