package dev.shardleaf.bench.cache;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Values;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;

/** Replays traces on an evicting table, and then on exact LRU and Caffeine with the most rows that the table ever held. */
final class HitRatios {
    private static final int PAGE_BYTES = 4096;

    /** About what a row takes beside its value: header, key, slot, index entry and the policy's cells. */
    private static final int BYTES_BESIDE_VALUE = 46;

    private final Table<Integer, byte[]> table;
    private final byte[] value;
    private long mostRows;

    private HitRatios(Store store, int valueBytes) {
        this.table = store.table(
                "cache", Codecs.INT, Codecs.BYTES, TableOptions.defaults().evictWhenFull(true));
        this.value = new byte[valueBytes];
    }

    static MarkdownTable compare(List<Trace> traces, int valueBytes) throws ReflectiveOperationException {
        var results = new MarkdownTable(
                        "Hits in percent, with values of %d bytes.".formatted(valueBytes),
                        "Trace",
                        "Rows",
                        "Shardleaf",
                        "LRU",
                        "Caffeine")
                .named("hit-ratios");
        for (Trace trace : traces) {
            for (int size : trace.sizes) {
                long capBytes = (long) size * (valueBytes + BYTES_BESIDE_VALUE) + 4 * PAGE_BYTES;
                try (Store store =
                        Store.builder().maxMemory(capBytes).pageSize(PAGE_BYTES).open()) {
                    var ours = new HitRatios(store, valueBytes);
                    String percent = replay(trace, ours::request);
                    store.verify();
                    int rows = (int) ours.mostRows;
                    results.row(
                            trace.name,
                            String.format(Locale.ROOT, "%,d", rows),
                            percent,
                            replay(trace, lru(rows)),
                            replay(trace, Peers.openSized("CaffeineCache", ReadThrough.class, rows)));
                }
            }
        }
        return results;
    }

    private boolean request(int key) {
        byte[] found = table.get(key);
        if (found != null) {
            Values.check(found, value.length, key, Values.LOADED);
            return true;
        }
        table.put(key, Values.fill(value, key, Values.LOADED));
        mostRows = Math.max(mostRows, table.size());
        return false;
    }

    private static ReadThrough lru(int rows) {
        var byLastUse = new LinkedHashSet<Integer>();
        return key -> {
            boolean hit = byLastUse.remove(key);
            byLastUse.add(key);
            if (byLastUse.size() > rows) {
                byLastUse.remove(byLastUse.iterator().next());
            }
            return hit;
        };
    }

    private static String replay(Trace trace, ReadThrough cache) {
        long hits = Arrays.stream(trace.keys).filter(cache::request).count();
        return String.format(Locale.ROOT, "%.1f", 100.0 * hits / trace.keys.length);
    }
}
