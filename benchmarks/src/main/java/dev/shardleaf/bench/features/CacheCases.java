package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.GET;
import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.PUT;
import static dev.shardleaf.bench.features.Plain.SCAN;
import static dev.shardleaf.bench.features.Plain.TREE;
import static dev.shardleaf.bench.features.Plain.WRITE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Batch;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Deadlines, eviction and listeners. */
final class CacheCases {
    private static final TableOptions TIMED = TREE.timeToLive(Duration.ofDays(1));
    /** About what an entry takes, so that a full store has as many rows as a loaded table. */
    private static final long ENTRY_BYTES = 140;
    /** A hash table's partitions take two pages each. */
    private static final long LEAST_CAP_BYTES = 4 << 20;

    private CacheCases() {}

    static List<Case> all() {
        return List.of(
                new Case("deadline.get", on("`get`, with deadlines", TIMED, Rows::gets), GET),
                new Case("deadline.put", on("`put`, with deadlines", TIMED, Rows::updates), PUT),
                new Case(
                        "deadline.scan",
                        on("A full scan, with deadlines", TIMED, rows -> rows.scans(rows.table::scan)),
                        SCAN),
                new Case(
                        "deadline.expiry",
                        new Side("New rows, and `removeExpired`", CacheCases::expiries),
                        on("New rows, and `removeAll`", CacheCases::removals)),
                new Case(
                        "deadline.get-idle",
                        on("`get`, with expiry after access", TREE.expireAfterAccess(Duration.ofDays(1)), Rows::gets),
                        GET),
                new Case(
                        "table.get-loader",
                        on("`get` with a loader, a hit", rows -> rows.gets(key -> rows.table.get(key, absent -> null))),
                        GET),
                new Case(
                        "eviction.put-bound",
                        new Side(
                                "`put`, new keys, into a table at its bound",
                                site -> inserts(filled(site.empty(
                                        Store.builder(),
                                        TREE.evictWhenFull(true).maxMemory(capBytes(site)))))),
                        fullStore("`put`", TREE, CacheCases::inserts)),
                new Case("eviction.get", on("`get`, in an evicting table", TREE.evictWhenFull(true), Rows::gets), GET),
                evicting("eviction.put", "`put`", TREE, CacheCases::inserts),
                evicting("eviction.put-hash", "`put`, hash", HASH, CacheCases::inserts),
                evicting("eviction.put-and-gets", "`put` and 2 gets", TREE, CacheCases::insertsAndGets),
                new Case("listener.put", listening("`put`", Rows::updates), PUT),
                new Case("listener.write", listening("`write(batch)`", rows -> rows.batchUpdates(Rows.ROUND)), WRITE));
    }

    /** The rows that expire lie between rows that have no deadline. */
    private static Work expiries(Site site) {
        var now = new AtomicReference<>(Instant.EPOCH);
        Rows rows = site.empty(Store.builder().clock(now::get), TREE).load(site.entries);
        Batch<Long, byte[]> batch = rows.table.newBatch();
        return Rows.repeat(Rows.ROUND, () -> {
            batch.clear();
            rows.put(Rows.ROUND, rows::newKey, (key, value) -> batch.put(key, value, Duration.ofMinutes(1)));
            rows.table.write(batch);
            now.updateAndGet(time -> time.plus(Duration.ofHours(1)));
            rows.store.removeExpired();
            Rows.expect(site.entries, rows.table.stats().rows(), "rows");
        });
    }

    private static Work removals(Rows rows) {
        long entries = rows.table.size();
        return Rows.repeat(Rows.ROUND, () -> {
            var keys = new ArrayList<Long>(Rows.ROUND);
            rows.write(Rows.ROUND, () -> {
                keys.add(rows.newKey());
                return keys.get(keys.size() - 1);
            });
            rows.table.removeAll(keys);
            Rows.expect(entries, rows.table.stats().rows(), "rows");
        });
    }

    /** The plain side is the same table with room, and is cleared whenever it has as many rows as a loaded one. */
    private static Case evicting(String name, String title, TableOptions options, Function<Rows, Work> work) {

        var roomy = new Side(title + ", new keys", site -> {
            Rows rows = site.empty(Store.builder(), options.evictWhenFull(true));
            Work fill = Rows.upTo(site.entries, work.apply(rows));
            return () -> {
                rows.table.clear();
                return fill.run();
            };
        });
        return new Case(name, fullStore(title, options, work), roomy);
    }

    private static Side fullStore(String title, TableOptions options, Function<Rows, Work> work) {
        return new Side(
                title + ", new keys, into a full store",
                site -> work.apply(
                        filled(site.empty(Store.builder().maxMemory(capBytes(site)), options.evictWhenFull(true)))));
    }

    private static Rows filled(Rows rows) {
        while (rows.table.stats().evictions() == 0) {
            rows.write(Rows.ROUND, rows::newKey);
        }
        return rows;
    }

    private static long capBytes(Site site) {
        return Math.max(LEAST_CAP_BYTES, site.entries * ENTRY_BYTES);
    }

    private static Work inserts(Rows rows) {
        return rows.puts(rows::newKey, rows.table::put);
    }

    /** The gets make some rows of every page worth keeping. They may miss. */
    private static Work insertsAndGets(Rows rows) {
        return () -> {
            int held = (int) rows.table.stats().rows();
            for (int row = 1; row <= Rows.ROUND; row++) {
                rows.put(1, rows::newKey, rows.table::put);
                for (int i = 0; i < 2; i++) {
                    long key = rows.recentKey(held + row);
                    byte[] found = rows.table.get(key);
                    if (found != null) {
                        Rows.check(key, found);
                    }
                }
            }
            return Rows.ROUND;
        };
    }

    private static Side listening(String title, Function<Rows, Work> work) {
        return new Side(title + ", with a listener", site -> {
            Rows rows = site.loaded();
            var heard = new AtomicLong();
            Subscription subscription = site.closeLater(rows.table.listen(change -> heard.incrementAndGet()));
            Work writes = Rows.upTo(site.entries / 10, work.apply(rows));
            return () -> {
                int written = writes.run();
                subscription.flush();
                Rows.expect(written, heard.getAndSet(0), "changes");
                return written;
            };
        });
    }
}
