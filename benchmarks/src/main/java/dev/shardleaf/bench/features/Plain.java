package dev.shardleaf.bench.features;

import dev.shardleaf.IndexKind;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import java.util.function.Function;

/** The plain operations that many cases are set against. Those of a tree have its default of one partition. */
final class Plain {
    static final TableOptions TREE = TableOptions.defaults();
    static final TableOptions MANY_TREES = TREE.partitions(256);
    static final TableOptions HASH = TREE.index(IndexKind.HASH);

    static final Side GET = on("`get`", Rows::gets);
    static final Side PUT = on("`put`", Rows::updates);
    static final Side GET_ALL = on("`getAll`", rows -> rows.getAlls(Rows.ROUND, rows.table::getAll));
    static final Side WRITE = on("`write(batch)`", rows -> rows.batchUpdates(Rows.ROUND));
    static final Side SCAN = on("A full scan", rows -> rows.scans(rows.table::scan));

    private Plain() {}

    /** Returns a side that works on a loaded table with the default options. */
    static Side on(String title, Function<Rows, Work> work) {
        return on(title, TREE, work);
    }

    static Side on(String title, TableOptions options, Function<Rows, Work> work) {
        return new Side(title, site -> work.apply(site.loaded(options)));
    }
}
