package dev.shardleaf.internal;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.Escapes;
import dev.shardleaf.internal.encoding.RowEncoder;

/** Makes a codec's bytes tell where they end, in the same order as before, so that another part can follow them. */
record Delimited<T>(Codec<T> codec) implements Codec<T> {
    private static final Encoders ENCODERS = new Encoders();

    /** Returns the length of the encoding that starts here, or more than {@code available} if it is cut short. */
    static int span(byte[] bytes, int offset, int available) {
        return Escapes.lengthBeforeEnd(bytes, offset, available) + Escapes.END_BYTES;
    }

    @Override
    public void encode(T value, ByteSink sink) {
        RowEncoder scratch = ENCODERS.borrow();
        try {
            scratch.addValue(codec, value);
            RowList plain = scratch.rows();
            Escapes.escapeAndEnd(plain.array(), plain.valueOffset(0), plain.valueLength(0), sink);
        } finally {
            ENCODERS.giveBack(scratch);
        }
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        byte[] plain = Escapes.unescape(bytes, offset, length - Escapes.END_BYTES);
        return codec.decode(plain, 0, plain.length);
    }
}
