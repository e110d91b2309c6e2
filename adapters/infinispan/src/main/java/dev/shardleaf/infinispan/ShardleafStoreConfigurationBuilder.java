package dev.shardleaf.infinispan;

import static dev.shardleaf.infinispan.ShardleafStoreConfiguration.DIRECTORY;
import static dev.shardleaf.infinispan.ShardleafStoreConfiguration.DURABILITY;
import static dev.shardleaf.infinispan.ShardleafStoreConfiguration.INDEX;
import static dev.shardleaf.infinispan.ShardleafStoreConfiguration.MAX_MEMORY;
import static dev.shardleaf.infinispan.ShardleafStoreConfiguration.POOL;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import java.util.Objects;
import org.infinispan.commons.CacheConfigurationException;
import org.infinispan.commons.configuration.attributes.AttributeDefinition;
import org.infinispan.commons.util.ByteQuantity;
import org.infinispan.configuration.cache.AbstractStoreConfiguration;
import org.infinispan.configuration.cache.AbstractStoreConfigurationBuilder;
import org.infinispan.configuration.cache.PersistenceConfigurationBuilder;

/**
 * Gives a cache a {@link ShardleafStore}. The builder is not thread-safe. Settings that contradict each other cause a
 * {@link CacheConfigurationException} when the configuration is built. XML, JSON and YAML all use the element
 * {@code shardleaf-store}, with the same attributes.
 *
 * <pre>{@code
 * builder.persistence().addStore(ShardleafStoreConfigurationBuilder.class).maxMemory("4GiB").directory("data");
 * }</pre>
 *
 * <p>The caches of one cache manager that name the same directory, or have none and name the same pool, are tables of
 * one Shardleaf store, and share its memory cap. The last of them to stop closes the store and frees its memory.
 * Without a directory, a cache loses its entries when it stops. With one, they stay in memory and count towards the
 * cap.
 *
 * <p>A put must throw if the store has no room for it. So building the configuration also turns off the cache's
 * passivation and this store's write-behind, makes replication synchronous, and makes transactions enlist as XA
 * resources. Each change is logged to the {@link System.Logger} named {@code dev.shardleaf.infinispan}. Listeners then
 * get no passivation or activation events, and cluster members without this store must set mode {@code SYNC}
 * themselves. A cache with invocation batching or a max-idle does not start.
 */
public final class ShardleafStoreConfigurationBuilder
        extends AbstractStoreConfigurationBuilder<ShardleafStoreConfiguration, ShardleafStoreConfigurationBuilder> {
    /** Infinispan calls this from {@code addStore}. */
    public ShardleafStoreConfigurationBuilder(PersistenceConfigurationBuilder persistence) {
        super(persistence, ShardleafStoreConfiguration.definitions());
    }

    /**
     * Keeps the entries in a directory as well, so that they outlast the process. If the cache manager has a global
     * state, the directory lies within its persistent location.
     */
    public ShardleafStoreConfigurationBuilder directory(String path) {
        return set(DIRECTORY, path);
    }

    /**
     * Names the memory that a cache without a directory shares with others. Unless they name another, all share one.
     */
    public ShardleafStoreConfigurationBuilder pool(String name) {
        return set(POOL, name);
    }

    /**
     * Caps the off-heap memory of the pool or directory, by a size such as {@code 512MiB} or {@code 4GB}. The default
     * is a quarter of the machine's memory.
     */
    public ShardleafStoreConfigurationBuilder maxMemory(String size) {
        if (!isPositiveSize(size)) {
            throw new CacheConfigurationException(
                    "max-memory is '%s'. Give a positive size, such as 512MiB or 4GB.".formatted(size));
        }
        return set(MAX_MEMORY, size);
    }

    /** Sets how safe a write to a directory is when it completes. The default is {@link Durability#SYNCED}. */
    public ShardleafStoreConfigurationBuilder durability(Durability mode) {
        return set(DURABILITY, mode);
    }

    /** Sets the index. The default is {@link IndexKind#HASH}. */
    public ShardleafStoreConfigurationBuilder index(IndexKind kind) {
        return set(INDEX, kind);
    }

    @Override
    public void validate() {
        String directory = attributes.attribute(DIRECTORY).get();
        require(directory == null || !directory.isBlank(), "has an empty directory. Name one, or leave it out.");
        require(
                directory != null || !attributes.attribute(DURABILITY).isModified(),
                "has a durability but no directory, so nothing would outlast it. Give it a directory.");
        require(
                directory == null || !attributes.attribute(POOL).isModified(),
                "has both a pool and a directory. Leave out the pool: caches in one directory share its memory.");
        require(
                !attributes.attribute(AbstractStoreConfiguration.SHARED).get(),
                "belongs to one node, and cannot be shared. Set shared to false.");
        require(
                !attributes.attribute(AbstractStoreConfiguration.TRANSACTIONAL).get(),
                "takes no part in transactions. Set its transactional to false; the cache can keep its own.");
        require(
                attributes.attribute(AbstractStoreConfiguration.SEGMENTED).get(),
                "is always segmented. Set segmented to true; a local cache can have a single segment.");
        super.validate();
        LateWrite.replaceAll(this, getBuilder().build(false));
    }

    @Override
    public ShardleafStoreConfiguration create() {
        return new ShardleafStoreConfiguration(attributes.protect(), async.create());
    }

    @Override
    public ShardleafStoreConfigurationBuilder self() {
        return this;
    }

    private <T> ShardleafStoreConfigurationBuilder set(AttributeDefinition<T> attribute, T value) {
        attributes.attribute(attribute).set(Objects.requireNonNull(value, attribute.name()));
        return this;
    }

    private static boolean isPositiveSize(String size) {
        try {
            return ByteQuantity.parse(size) > 0;
        } catch (IllegalArgumentException | CacheConfigurationException e) {
            return false;
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new CacheConfigurationException("The Shardleaf store " + otherwise);
        }
    }
}
