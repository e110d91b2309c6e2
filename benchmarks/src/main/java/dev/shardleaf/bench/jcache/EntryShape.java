package dev.shardleaf.bench.jcache;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.io.Serializable;

/** The types of a cache, and its keys and values by their index. */
public enum EntryShape {
    LONG_BYTES("`Long` to 100 bytes", Long.class, byte[].class),
    STRING_STRING("`String` to 100 characters", String.class, String.class),
    LONG_OBJECT("`Long` to a `Serializable`", Long.class, Customer.class);

    record Customer(long id, String name, String email, int orders, boolean active) implements Serializable {}

    private static final int VALUE_BYTES = 100;

    final String title;
    final Class<?> keyType;
    final Class<?> valueType;

    EntryShape(String title, Class<?> keyType, Class<?> valueType) {
        this.title = title;
        this.keyType = keyType;
        this.valueType = valueType;
    }

    Object key(int index) {
        return this == STRING_STRING ? "user:" + Long.toHexString(Keys.at(index)) : (Object) Keys.at(index);
    }

    Object value(int index) {
        return switch (this) {
            case LONG_BYTES -> Values.fill(new byte[VALUE_BYTES], index, Values.LOADED);
            case STRING_STRING -> (index + " ").repeat(VALUE_BYTES).substring(0, VALUE_BYTES);
            case LONG_OBJECT -> new Customer(index, "Customer " + index, index + "@example.com", index % 50, true);
        };
    }
}
