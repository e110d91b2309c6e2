package dev.shardleaf;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back. It must be thread-safe. Keys are equal when their bytes are, and are in the
 * unsigned order of their bytes. What a codec throws reaches the caller unchanged.
 *
 * @param <T> the type of the keys or values
 */
public interface Codec<T> {
    /** Returns a codec made of two functions. It allocates an array for each call, which implementing this avoids. */
    static <T> Codec<T> of(Function<? super T, byte[]> encoder, Function<byte[], ? extends T> decoder) {
        Objects.requireNonNull(encoder, "encoder");
        Objects.requireNonNull(decoder, "decoder");
        return new Codec<>() {
            @Override
            public void encode(T value, ByteSink sink) {
                sink.putBytes(encoder.apply(value));
            }

            @Override
            public T decode(byte[] bytes, int offset, int length) {
                return decoder.apply(Arrays.copyOfRange(bytes, offset, offset + length));
            }
        };
    }

    /** Writes the bytes of a value, which is never null. */
    void encode(T value, ByteSink sink);

    /** Reads what {@link #encode} wrote. The array is reused, so it must be neither kept nor changed. */
    T decode(byte[] bytes, int offset, int length);
}
