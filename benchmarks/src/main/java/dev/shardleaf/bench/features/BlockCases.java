package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.GET;
import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.WRITE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Codecs;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import dev.shardleaf.btree.BPlusTree;
import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.freelist.FreeList;
import dev.shardleaf.hashindex.HashIndex;
import java.util.List;
import java.util.function.LongSupplier;

/** A node that is put together from the public building blocks, against the table that is made of the same parts. */
final class BlockCases {
    private BlockCases() {}

    static List<Case> all() {
        return List.of(
                new Case(
                        "blocks.get",
                        new Side("`findDataRow` through a `BPlusTree`", site -> new Node(site, false).gets()),
                        GET),
                new Case(
                        "blocks.get-hash",
                        new Side("`findDataRow` through a `HashIndex`", site -> new Node(site, true).gets()),
                        on("`get`, hash", HASH.partitions(1), Rows::gets)),
                new Case(
                        "blocks.write",
                        new Side(
                                "`insertDataRows`, `putAll` and `removeDataRow`",
                                site -> new Node(site, false).updates()),
                        WRITE));
    }

    /** A free list and an index, loaded with a table's keys and values. */
    private static final class Node {
        private final Rows rows;
        private final FreeList freeList;
        private final LinkIndex index;
        private final RowBatch batch = RowBatch.create();
        private final long[] links = new long[Rows.ROUND];
        private final long[] previous = new long[Rows.ROUND];

        Node(Site site, boolean hashed) {
            rows = site.empty();
            PageMemory memory = site.closeLater(PageMemory.open((16L << 20) + 300L * site.entries));
            freeList = new FreeList(memory);
            index = hashed ? new HashIndex(memory) : new BPlusTree(memory);
            for (int loaded = 0; loaded < site.entries; loaded += Rows.ROUND) {
                write(rows::newKey);
            }
        }

        Work gets() {
            return rows.gets(key -> {
                batch.clear();
                return freeList.findDataRow(index, Codecs.LONG.toBytes(key), batch) ? batch.value(0) : null;
            });
        }

        Work updates() {
            return Rows.repeat(Rows.ROUND, () -> write(rows::oldKey));
        }

        private void write(LongSupplier keys) {
            batch.clear();
            rows.put(Rows.ROUND, keys, (key, value) -> batch.put(Codecs.LONG.toBytes(key), value));
            freeList.insertDataRows(batch, links);
            if (index instanceof BPlusTree tree) {
                tree.putAll(batch, links, previous);
            } else {
                ((HashIndex) index).putAll(batch, links, previous);
            }
            for (long link : previous) {
                if (link != BPlusTree.ABSENT) {
                    freeList.removeDataRow(link);
                }
            }
        }
    }
}
