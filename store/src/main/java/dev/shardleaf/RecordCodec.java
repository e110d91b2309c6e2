package dev.shardleaf;

import dev.shardleaf.internal.ShapedCodec;
import org.jspecify.annotations.Nullable;

/**
 * A codec for keys or values that are records, from {@link Codecs#record}.
 *
 * @param <R> the type of the records
 */
public sealed interface RecordCodec<R extends Record> extends Codec<R> permits ShapedCodec {
    /**
     * Returns the keys whose leading components equal these.
     *
     * @throws IllegalArgumentException if there are too many, or one is not of its component's type
     */
    Range<R> startingWith(@Nullable Object first, @Nullable Object... next);
}
