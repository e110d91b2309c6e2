package dev.shardleaf;

import dev.shardleaf.internal.encoding.RowEncoder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back. It must be thread-safe. Keys are equal when their bytes are, and are sorted
 * by their bytes, compared as unsigned. What a codec throws reaches the caller unchanged.
 *
 * <pre>{@code
 * Codec<LocalDate> dates = new Codec<>() {
 *     public void encode(LocalDate date, ByteSink sink) {
 *         Codecs.LONG.encode(date.toEpochDay(), sink);
 *     }
 *     public LocalDate decode(byte[] bytes, int offset, int length) {
 *         return LocalDate.ofEpochDay(Codecs.LONG.decode(bytes, offset, length));
 *     }
 * };
 * }</pre>
 *
 * <p>A codec may run in the middle of a write, as a closure does, so it must not write to a store.
 *
 * <p>A table that is created with a codec of yours refuses every built-in one but {@link Codecs#BYTES}. A table cannot
 * tell your codecs apart, so any table opens with any of them, and you must make sure that it can read the table's
 * bytes. For example, {@code Codec.of(b -> b, b -> b)} opens any table as raw bytes.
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
                sink.putBytes(Objects.requireNonNull(encoder.apply(value), "The codec's encoder returned null."));
            }

            @Override
            public T decode(byte[] bytes, int offset, int length) {
                T value = decoder.apply(Arrays.copyOfRange(bytes, offset, offset + length));
                return Objects.requireNonNull(value, "The codec's decoder returned null.");
            }
        };
    }

    /** Writes the bytes of a value, which is never null. */
    void encode(T value, ByteSink sink);

    /**
     * Reads what {@link #encode} wrote, and never returns null. The array is reused, so it must be neither kept nor
     * changed.
     */
    T decode(byte[] bytes, int offset, int length);

    /**
     * Returns the bytes that {@link #encode} writes, in a new array. A store never calls this.
     *
     * @throws IllegalArgumentException if they are more than 16 MiB
     */
    default byte[] toBytes(T value) {
        return RowEncoder.toBytes(this, value);
    }

    /** Decodes a whole array, such as one from {@link #toBytes}. A store never calls this. */
    default T fromBytes(byte[] bytes) {
        return decode(bytes, 0, bytes.length);
    }
}
