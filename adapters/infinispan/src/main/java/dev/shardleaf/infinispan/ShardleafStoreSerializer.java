package dev.shardleaf.infinispan;

import org.infinispan.commons.configuration.io.ConfigurationWriter;
import org.infinispan.configuration.serializing.AbstractStoreSerializer;
import org.infinispan.configuration.serializing.ConfigurationSerializer;

/** Writes what {@link ShardleafStoreParser} reads. Infinispan needs it to keep and spread caches created at run time. */
public final class ShardleafStoreSerializer extends AbstractStoreSerializer
        implements ConfigurationSerializer<ShardleafStoreConfiguration> {
    /** Infinispan calls this. */
    public ShardleafStoreSerializer() {}

    @Override
    public void serialize(ConfigurationWriter writer, ShardleafStoreConfiguration configuration) {
        writer.writeStartElement(ShardleafStoreConfiguration.ELEMENT);
        writer.writeDefaultNamespace(ShardleafStoreConfiguration.NAMESPACE);
        configuration.attributes().write(writer);
        writeCommonStoreElements(writer, configuration);
        writer.writeEndElement();
    }
}
