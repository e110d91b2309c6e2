package dev.shardleaf.jcache;

import dev.shardleaf.Codec;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;

/**
 * The standard's configuration, with codecs that take the place of Java serialization.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class ShardleafConfiguration<K, V> extends MutableConfiguration<K, V> {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("serial") // The configuration can be serialized if its codecs can.
    private final Map<Class<?>, Codec<?>> codecs = new HashMap<>();

    /** Makes the standard's default configuration. */
    public ShardleafConfiguration() {}

    /** Copies a configuration. */
    public ShardleafConfiguration(CompleteConfiguration<K, V> other) {
        super(other);
        if (other instanceof ShardleafConfiguration<K, V> own) {
            codecs.putAll(own.codecs);
        }
    }

    /**
     * Encodes every key and value that is an instance of the type with the codec. Such keys are equal when their bytes
     * are.
     */
    public <T> ShardleafConfiguration<K, V> addCodec(Class<T> type, Codec<T> codec) {
        codecs.put(Objects.requireNonNull(type, "type"), Objects.requireNonNull(codec, "codec"));
        return this;
    }

    Map<Class<?>, Codec<?>> codecs() {
        return codecs;
    }

    static <K, V> ShardleafConfiguration<K, V> copyOf(Configuration<K, V> configuration) {
        if (configuration instanceof CompleteConfiguration<K, V> complete) {
            return new ShardleafConfiguration<>(complete);
        }
        var copy = new ShardleafConfiguration<K, V>();
        copy.setTypes(configuration.getKeyType(), configuration.getValueType())
                .setStoreByValue(configuration.isStoreByValue());
        return copy;
    }
}
