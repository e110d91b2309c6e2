package dev.shardleaf;

import dev.shardleaf.internal.BuiltInCodec;
import java.util.UUID;

/** The built-in codecs. Their encodings never change. */
public final class Codecs {
    /** Eight bytes, in numeric order, negative numbers first. */
    public static final Codec<Long> LONG = BuiltInCodec.LONG;

    /** Four bytes, in numeric order, negative numbers first. */
    public static final Codec<Integer> INT = BuiltInCodec.INT;

    /** UTF-8, and so in the order of code points. A string with half a surrogate pair is refused. */
    public static final Codec<String> STRING = BuiltInCodec.STRING;

    /** The bytes themselves, copied both ways. */
    public static final Codec<byte[]> BYTES = BuiltInCodec.BYTES;

    /** Sixteen bytes, in the order of the text form, so that time-ordered ids stay in order. */
    public static final Codec<UUID> UUID = BuiltInCodec.UUID;

    private Codecs() {}
}
