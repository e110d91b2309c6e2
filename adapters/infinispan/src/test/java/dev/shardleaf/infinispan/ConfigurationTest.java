package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import java.util.List;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    private static final ParserRegistry PARSER = new ParserRegistry();

    @ParameterizedTest
    @ValueSource(strings = {"application/xml", "application/json", "application/yaml"})
    void whatIsWrittenOutReadsBack(String type) {
        Configuration cache = parse("""
                directory="a &amp; b" max-memory="2GiB" durability="written" index="tree" purge="true" write-only="true">
                <write-behind modification-queue-size="7"/""" + "></shardleaf-store");
        String text = cache.toStringConfiguration("c", MediaType.fromString(type), true);

        Configuration reread = PARSER.parse(text, MediaType.fromString(type))
                .getCurrentConfigurationBuilder()
                .build();
        assertThat(List.of(cache, reread)).allSatisfy(each -> {
            var store =
                    (ShardleafStoreConfiguration) each.persistence().stores().get(0);
            assertThat(store.directory()).isEqualTo("a & b");
            assertThat(store.maxMemory()).isEqualTo(2L << 30);
            assertThat(store.durability()).isEqualTo(Durability.WRITTEN);
            assertThat(store.index()).isEqualTo(IndexKind.TREE);
            assertThat(store.purgeOnStartup() && store.writeOnly()).isTrue();
            assertThat(store.async().modificationQueueSize()).isEqualTo(7);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-memory="lots"         | such as 512MiB
            max-memory="0"            | positive size
            durability="synced"       | Give it a directory
            durability="safe"         | WRITTEN
            directory=" "             | empty directory
            directory="d" pool="p"    | Leave out the pool
            shared="true"             | cannot be shared
            transactional="true"      | no part in transactions
            segmented="false"         | always segmented
            path="d"                  | path
            """)
    void badSettingIsRefusedWithItsCure(String attributes, String message) {
        assertThatThrownBy(() -> parse(attributes + "/")).hasMessageContaining(message);
    }

    private static Configuration parse(String rest) {
        String xml = """
                <local-cache name="c">
                  <persistence><shardleaf-store xmlns="urn:shardleaf:infinispan" %s></persistence>
                </local-cache>""";
        return PARSER.parse(xml.formatted(rest), MediaType.APPLICATION_XML)
                .getCurrentConfigurationBuilder()
                .build();
    }
}
