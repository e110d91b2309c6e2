package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Store;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples on this module's page, which need Infinispan. */
class PageTest {
    private static final String PROGRAM = """
            import dev.shardleaf.infinispan.*;
            import java.util.concurrent.TimeUnit;
            import org.infinispan.Cache;
            import org.infinispan.configuration.cache.ConfigurationBuilder;
            import org.infinispan.manager.DefaultCacheManager;
            public class Page { public static void run(String data, java.util.List<Long> printed) throws Exception { %s } }
            """;

    @Test
    void theJavaKeepsAnEntryInItsDirectory(@TempDir Path directory) throws Exception {
        String code = block("java").replace("\"data\"", "data").replace("System.out.println", "printed.add");
        Path source = Files.writeString(directory.resolve("Page.java"), PROGRAM.formatted(code));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        Path data = directory.resolve("data");
        List<Long> printed = new ArrayList<>();
        try (var loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            loader.loadClass("Page").getMethod("run", String.class, List.class).invoke(null, data.toString(), printed);
        }
        assertThat(printed).singleElement().matches(usedBytes -> usedBytes > 0);
        try (Store store = Store.builder().directory(data).readOnly(true).open()) {
            assertThat(store.tableStats("orders").orElseThrow().rows()).isEqualTo(1);
            store.verify();
        }
    }

    @Test
    void theXmlGivesAStore() throws IOException {
        assertThat(new ParserRegistry()
                        .parse(block("xml"), MediaType.APPLICATION_XML)
                        .getCurrentConfigurationBuilder()
                        .build()
                        .persistence()
                        .stores())
                .singleElement()
                .isInstanceOf(ShardleafStoreConfiguration.class);
    }

    private static String block(String language) throws IOException {
        String page = Files.readString(Path.of("../../docs/infinispan.md"));
        int start = page.indexOf('\n', page.indexOf("```" + language)) + 1;
        return page.substring(start, page.indexOf("```", start));
    }
}
