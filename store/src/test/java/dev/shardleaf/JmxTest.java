package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.management.AttributeNotFoundException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JmxTest {
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    @AfterEach
    void nothingIsLeft() throws JMException {
        assertThat(beans()).isEmpty();
    }

    @Test
    void aStoreAndItsTablesShowWhileTheyExist(@TempDir Path directory) throws Exception {
        try (Store unnamed = Store.builder().directory(directory).open()) {
            unnamed.table("users", Codecs.LONG, Codecs.STRING).put(1L, "Ada");
            assertThat(beans()).isEmpty();
        }
        var storeBean = new ObjectName("dev.shardleaf:type=Store,name=main");
        var tableBean = new ObjectName("dev.shardleaf:type=Table,store=main,name=users");
        try (Store store = Store.builder().directory(directory).jmxName("main").open()) {
            assertThat(beans()).containsExactlyInAnyOrder(storeBean, tableBean);
            store.table("users", Codecs.LONG, Codecs.STRING).get(1L);
            store.checkpoint();

            assertThat(server.getAttribute(tableBean, "Hits")).isEqualTo(1L);
            assertThat(server.getAttribute(storeBean, "UsedBytes")).isEqualTo(8192L);
            assertThat(server.getAttribute(storeBean, "CheckpointTimeMillis"))
                    .isEqualTo(store.stats().checkpointTime().toMillis());
            assertThat(((CompositeData) server.getAttribute(tableBean, "Pages")).get("DATA"))
                    .isEqualTo(1L);
            assertThatThrownBy(() -> server.getAttribute(storeBean, "Nope"))
                    .isInstanceOf(AttributeNotFoundException.class);
            for (ObjectName bean : beans()) {
                String[] names = Stream.of(server.getMBeanInfo(bean).getAttributes())
                        .map(MBeanAttributeInfo::getName)
                        .toArray(String[]::new);
                assertThat(server.getAttributes(bean, names).asList())
                        .hasSameSizeAs(names)
                        .as("a remote client has only the JDK's classes")
                        .allMatch(attribute -> attribute.getValue() instanceof Number
                                || attribute.getValue() instanceof Boolean
                                || attribute.getValue() instanceof CompositeData);
            }
            store.dropTable("users");
            assertThat(beans()).containsExactly(storeBean);
        }
    }

    @Test
    void oddNamesAreQuoted() throws JMException {
        try (Store store = Store.builder().jmxName("a,b=*").open()) {
            for (String name : List.of("*", "?", "a,type=Store", "a:b", "\"a\"", "line\nbreak", "back\\", " ")) {
                store.table(name, Codecs.LONG, Codecs.LONG);
                var bean = new ObjectName("dev.shardleaf:type=Table,store=\"a,b=\\*\",name=" + ObjectName.quote(name));
                assertThat(server.getAttribute(bean, "Rows")).isEqualTo(0L);
            }
        }
    }

    @Test
    void aNameInUseIsRefusedUntilItsStoreIsClosed(@TempDir Path parent) throws JMException {
        Store.Builder second = Store.builder().jmxName("main").directory(parent.resolve("store"));
        Store first = Store.builder().jmxName("main").open();
        assertThatIllegalArgumentException().isThrownBy(second::open).withMessageContaining("has the JMX name 'main'");
        assertThat(parent).isEmptyDirectory();
        first.close();
        try (Store store = second.open()) {
            first.close();
            assertThat(beans()).hasSize(1);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> second.jmxName(""));
    }

    private Set<ObjectName> beans() throws JMException {
        return server.queryNames(new ObjectName("dev.shardleaf:*"), null);
    }
}
