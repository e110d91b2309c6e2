package dev.shardleaf.bench.blocks;

import dev.shardleaf.btree.BPlusTree;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.freelist.FreeList;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The public building blocks, with all the checks that they make of a caller. */
final class ShardleafBlocks implements Blocks {
    private final PageMemory memory = PageMemory.open(4L << 30);
    private final FreeList freeList = new FreeList(memory);
    private final BPlusTree tree = new BPlusTree(memory);
    private final RowBatch rows = RowBatch.create();
    private final long[] links = new long[BlocksBenchmark.BATCH];
    private final long[] previous = new long[BlocksBenchmark.BATCH];

    @Override
    public void prepare(long firstKey, byte[][] values) {
        rows.clear();
        for (int i = 0; i < values.length; i++) {
            rows.put(encode(firstKey + i), values[i]);
        }
    }

    @Override
    public void insertRows() {
        freeList.insertDataRows(rows, links);
    }

    @Override
    public void indexRows() {
        tree.putAll(rows, links, previous);
    }

    @Override
    public byte @Nullable [] find(long key) {
        rows.clear();
        return freeList.readDataRow(tree.find(encode(key)), rows) ? rows.value(0) : null;
    }

    private static byte[] encode(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}
