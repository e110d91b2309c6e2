package dev.shardleaf.cli.data;

import dev.shardleaf.Codec;
import dev.shardleaf.Store;
import dev.shardleaf.Table;

/** How the commands find a table. */
public final class Tables {
    /** What a table is called unless the user names it. */
    public static final String DEFAULT_NAME = "rows";

    /** {@code Codecs.BYTES} would be refused by a table that was made with another built-in codec. */
    private static final Codec<byte[]> ANY_CODEC = Codec.of(bytes -> bytes, bytes -> bytes);

    private Tables() {}

    /** Opens a table that exists, whichever codecs it was made with. */
    public static Table<byte[], byte[]> openAsBytes(Store store, String name) {
        return store.table(name, ANY_CODEC, ANY_CODEC);
    }
}
