package consumer;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.btree.BPlusTree;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.freelist.FreeList;
import dev.shardleaf.hashindex.HashIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Passes a name through a directory and through the building blocks, and prints it. */
public final class Main {
    public static void main(String[] args) throws IOException {
        Path directory = Files.createTempDirectory(Path.of("."), "store");
        Store.Builder builder = Store.builder().directory(directory).jmxName("consumer");
        try (Store store = builder.open()) {
            store.table("users", Codecs.LONG, Codecs.STRING).put(1L, "Ada");
        }
        try (Store store = builder.open();
                PageMemory memory = PageMemory.open(1 << 20)) {
            byte[] key = Codecs.LONG.toBytes(1L);
            String name = store.table("users", Codecs.LONG, Codecs.STRING).get(1L);
            FreeList rows = new FreeList(memory);
            BPlusTree tree = new BPlusTree(memory);
            HashIndex hash = new HashIndex(memory);
            tree.put(key, rows.insertDataRow(RowBatch.create().put(key, Codecs.STRING.toBytes(name)), 0));
            hash.put(key, tree.find(key));

            RowBatch found = RowBatch.create();
            rows.readDataRow(hash.find(key), found);
            System.out.println(Codecs.STRING.fromBytes(found.value(0)));
        }
    }
}
