package dev.shardleaf.bench.features;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Work;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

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

    /** Returns work that does both at once. It counts the rows of one, so perfect scaling takes as long as one thread. */
    Work together(Work first, Work second) {
        ExecutorService helper = Executors.newSingleThreadExecutor();
        closeLater(helper::shutdown);
        return () -> {
            Future<Integer> other = helper.submit(second::run);
            int rows = first.run();
            other.get();
            return rows;
        };
    }

    void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }
}
