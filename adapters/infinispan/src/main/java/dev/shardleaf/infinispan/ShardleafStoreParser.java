package dev.shardleaf.infinispan;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import java.util.Locale;
import org.infinispan.commons.configuration.io.ConfigurationReader;
import org.infinispan.configuration.parsing.CacheParser;
import org.infinispan.configuration.parsing.ConfigurationBuilderHolder;
import org.infinispan.configuration.parsing.ConfigurationParser;
import org.infinispan.configuration.parsing.Namespace;
import org.infinispan.configuration.parsing.ParseUtils;

/** Reads {@code shardleaf-store} in XML, JSON or YAML. Infinispan finds this class as a service. */
@Namespace(root = ShardleafStoreConfiguration.ELEMENT)
@Namespace(root = ShardleafStoreConfiguration.ELEMENT, uri = ShardleafStoreConfiguration.NAMESPACE)
public final class ShardleafStoreParser implements ConfigurationParser {
    /** Infinispan calls this. */
    public ShardleafStoreParser() {}

    @Override
    public void readElement(ConfigurationReader reader, ConfigurationBuilderHolder holder) {
        ShardleafStoreConfigurationBuilder store = holder.getCurrentConfigurationBuilder()
                .persistence()
                .addStore(ShardleafStoreConfigurationBuilder.class);
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            String value = reader.getAttributeValue(i);
            switch (reader.getAttributeName(i)) {
                case "directory" -> store.directory(value);
                case "pool" -> store.pool(value);
                case "max-memory" -> store.maxMemory(value);
                case "durability" -> store.durability(choice(reader, i, Durability.class));
                case "index" -> store.index(choice(reader, i, IndexKind.class));
                case "write-only" -> store.writeOnly(ParseUtils.parseBoolean(reader, i, value));
                default -> CacheParser.parseStoreAttribute(reader, i, store);
            }
        }
        while (reader.inTag()) {
            CacheParser.parseStoreElement(reader, store);
        }
    }

    @Override
    public Namespace[] getNamespaces() {
        return ParseUtils.getNamespaceAnnotations(getClass());
    }

    private static <E extends Enum<E>> E choice(ConfigurationReader reader, int attribute, Class<E> type) {
        return ParseUtils.parseEnum(
                reader, attribute, type, reader.getAttributeValue(attribute).toUpperCase(Locale.ROOT));
    }
}
