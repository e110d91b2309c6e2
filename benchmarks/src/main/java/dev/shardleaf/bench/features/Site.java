package dev.shardleaf.bench.features;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Work;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Where a case runs: it opens stores, tables and threads, and closes them all at the end. */
final class Site {
    /** The rows of a loaded table. */
    final int entries;

    private final Path directory;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    Site(int entries, Path directory) {
        this.entries = entries;
        this.directory = directory;
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    Store open(Store.Builder builder) {
        return closeLater(builder.open());
    }

    /** Returns a loaded table with the default options, in a store of its own. */
    Rows loaded() {
        return loaded(TableOptions.defaults());
    }

    Rows loaded(TableOptions options) {
        return empty(Store.builder(), options).load(entries);
    }

    Rows loadedInDirectory(Durability durability) {
        Path own = directory.resolve("store-" + opened.size());
        return empty(Store.builder().directory(own).durability(durability), TableOptions.defaults())
                .load(entries);
    }

    Rows empty() {
        return empty(Store.builder(), TableOptions.defaults());
    }

    Rows empty(Store.Builder builder, TableOptions options) {
        Store store = open(builder);
        return new Rows(store, store.table("rows", Codecs.LONG, Codecs.BYTES, options), 0, 0);
    }

    /** Returns work that does this on several threads at once, and counts the rows of one. */
    Work together(int threads, Work work) {
        ExecutorService helpers = Executors.newFixedThreadPool(threads - 1);
        closeLater(helpers::shutdown);
        return () -> {
            List<Future<Integer>> others = IntStream.range(1, threads)
                    .mapToObj(thread -> helpers.submit(work::run))
                    .toList();
            int rows = work.run();
            for (Future<Integer> other : others) {
                other.get();
            }
            return rows;
        };
    }

    void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }
}
