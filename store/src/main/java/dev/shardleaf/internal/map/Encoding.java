package dev.shardleaf.internal.map;

import dev.shardleaf.Codec;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Orders and matches keys or values as a table does: by their bytes. */
record Encoding<T>(Codec<T> codec) implements Comparator<T> {
    byte[] of(T object) {
        return RowEncoder.toBytes(codec, object);
    }

    /** Returns the object's bytes, or null if the codec refuses it, so that no table can hold it. */
    byte @Nullable [] ifLegal(T object) {
        try {
            return of(object);
        } catch (IllegalArgumentException refused) {
            return null;
        }
    }

    /** Returns a test for having the bytes of {@code wanted}. Nothing matches null, or an object of another type. */
    @SuppressWarnings("unchecked") // The codec casts it.
    Predicate<T> sameAs(@Nullable Object wanted) {
        try {
            byte[] bytes = wanted == null ? null : ifLegal((T) wanted);
            return candidate -> bytes != null && Arrays.equals(bytes, of(candidate));
        } catch (ClassCastException otherType) {
            return candidate -> false;
        }
    }

    @Override
    public int compare(T a, T b) {
        return Arrays.compareUnsigned(of(Objects.requireNonNull(a, "key")), of(Objects.requireNonNull(b, "key")));
    }
}
