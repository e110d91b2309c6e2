package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Logger;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    private static final ParserRegistry PARSER = new ParserRegistry();

    @ParameterizedTest
    @ValueSource(strings = {"application/xml", "application/json", "application/yaml"})
    void whatIsWrittenOutReadsBack(String type) {
        Configuration cache = parse("""
                directory="a &amp; b" max-memory="2GiB" durability="written" index="tree" purge="true" write-only="true"/""");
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            distributed-cache  | mode="ASYNC" |                               | DIST_SYNC
            replicated-cache   | mode="ASYNC" |                               | REPL_SYNC
            invalidation-cache | mode="ASYNC" |                               | INVALIDATION_ASYNC
            local-cache        |              | <transaction mode="NON_XA"/>  | LOCAL
            """)
    void settingsThatWriteLateAreReplacedAndStaySoWhenWrittenOut(
            String kind, @Nullable String attributes, @Nullable String transaction, CacheMode mode) {
        String xml = """
                <%s name="c" %s>%s
                  <persistence passivation="true">
                    <shardleaf-store xmlns="urn:shardleaf:infinispan"><write-behind modification-queue-size="7"/></shardleaf-store>
                  </persistence>
                </%1$s>""".formatted(kind, Objects.toString(attributes, ""), Objects.toString(transaction, ""));
        Configuration cache = build(xml);

        assertThat(List.of(cache, build(cache.toStringConfiguration("c", MediaType.APPLICATION_XML, true))))
                .allSatisfy(each -> {
                    assertThat(each.persistence().passivation()).isFalse();
                    assertThat(each.persistence().usingAsyncStore()).isFalse();
                    assertThat(each.clustering().cacheMode()).isEqualTo(mode);
                    assertThat(each.transaction().transactionMode().isTransactional())
                            .isEqualTo(transaction != null);
                });
        assertThat(cache.transaction().useSynchronization()).isFalse();
    }

    @Test
    void replacedSettingIsLogged() {
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger("dev.shardleaf.infinispan");
        logger.setFilter(record -> warnings.add(record.getMessage()));
        try {
            parse("><write-behind/></shardleaf-store");
        } finally {
            logger.setFilter(null);
        }
        assertThat(warnings).singleElement().asString().contains("runs without write-behind");
    }

    private static Configuration parse(String rest) {
        String xml = """
                <local-cache name="c">
                  <persistence><shardleaf-store xmlns="urn:shardleaf:infinispan" %s></persistence>
                </local-cache>""";
        return build(xml.formatted(rest));
    }

    private static Configuration build(String xml) {
        return PARSER.parse(xml, MediaType.APPLICATION_XML)
                .getCurrentConfigurationBuilder()
                .build();
    }
}
