package dev.shardleaf.infinispan;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import org.infinispan.commons.configuration.BuiltBy;
import org.infinispan.commons.configuration.ConfigurationFor;
import org.infinispan.commons.configuration.attributes.AttributeDefinition;
import org.infinispan.commons.configuration.attributes.AttributeSet;
import org.infinispan.commons.util.ByteQuantity;
import org.infinispan.configuration.cache.AbstractStoreConfiguration;
import org.infinispan.configuration.cache.AsyncStoreConfiguration;
import org.infinispan.configuration.serializing.SerializedWith;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link ShardleafStore}. {@link ShardleafStoreConfigurationBuilder} explains each. They cannot
 * change once it is built.
 */
@BuiltBy(ShardleafStoreConfigurationBuilder.class)
@ConfigurationFor(ShardleafStore.class)
@SerializedWith(ShardleafStoreSerializer.class)
public final class ShardleafStoreConfiguration extends AbstractStoreConfiguration<ShardleafStoreConfiguration> {
    static final String NAMESPACE = "urn:shardleaf:infinispan";
    static final String ELEMENT = "shardleaf-store";

    static final AttributeDefinition<String> DIRECTORY = AttributeDefinition.builder("directory", null, String.class)
            .immutable()
            .build();
    static final AttributeDefinition<String> POOL =
            AttributeDefinition.builder("pool", "default").immutable().build();
    static final AttributeDefinition<String> MAX_MEMORY = AttributeDefinition.builder("max-memory", null, String.class)
            .immutable()
            .build();
    static final AttributeDefinition<Durability> DURABILITY = AttributeDefinition.builder(
                    "durability", Durability.SYNCED)
            .immutable()
            .build();
    static final AttributeDefinition<IndexKind> INDEX =
            AttributeDefinition.builder("index", IndexKind.HASH).immutable().build();

    /** Infinispan takes an element's name from an enum. */
    private enum Element {
        STORE;

        @Override
        public String toString() {
            return ELEMENT;
        }
    }

    ShardleafStoreConfiguration(AttributeSet attributes, AsyncStoreConfiguration async) {
        super(Element.STORE, attributes, async);
    }

    static AttributeSet definitions() {
        return new AttributeSet(
                ShardleafStoreConfiguration.class,
                attributeDefinitionSet(),
                DIRECTORY,
                POOL,
                MAX_MEMORY,
                DURABILITY,
                INDEX);
    }

    /** Returns the directory as it was given, or null for a store in memory alone. */
    public @Nullable String directory() {
        return attributes.attribute(DIRECTORY).get();
    }

    /** Returns the name under which caches without a directory share their memory. */
    public String pool() {
        return attributes.attribute(POOL).get();
    }

    /** Returns the memory cap in bytes, or 0 if none was set. */
    public long maxMemory() {
        String size = attributes.attribute(MAX_MEMORY).get();
        return size == null ? 0 : ByteQuantity.parse(size);
    }

    /** Returns how safe a write to a directory is when it completes. */
    public Durability durability() {
        return attributes.attribute(DURABILITY).get();
    }

    /** Returns the kind of the cache's index. */
    public IndexKind index() {
        return attributes.attribute(INDEX).get();
    }
}
