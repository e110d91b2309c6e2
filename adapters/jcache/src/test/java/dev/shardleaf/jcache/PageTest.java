package dev.shardleaf.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples on this module's page, which need the JCache API. */
class PageTest {
    private static final String PROGRAM = """
            import javax.cache.*;
            import javax.cache.configuration.*;
            public class Page { public static void run(java.util.List<String> printed) { %s } }
            """;

    @Test
    void theJavaPrintsWhatThePageShows(@TempDir Path directory) throws Exception {
        String code = block("java").replace("System.out.println", "printed.add");
        Path source = Files.writeString(directory.resolve("Page.java"), PROGRAM.formatted(code));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        List<String> printed = new ArrayList<>();
        try (var loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            loader.loadClass("Page").getMethod("run", List.class).invoke(null, printed);
        }
        assertThat(printed).isEqualTo(block("text").lines().toList());
    }

    @Test
    void theSettingsAreAccepted(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("cache.properties"), block("properties"));
        ClassLoader loader = getClass().getClassLoader();
        var settings = new ManagerSettings(SettingsSource.read(file.toUri(), loader, new Properties()), loader);

        assertThat(settings.of("sessions").expireAfterAccess()).isEqualTo(Duration.ofMinutes(30));
        assertThat(settings.of("other").timeToLive()).isEqualTo(Duration.ofMinutes(10));
    }

    private static String block(String language) throws IOException {
        String page = Files.readString(Path.of("../../docs/jcache.md"));
        int start = page.indexOf('\n', page.indexOf("```" + language)) + 1;
        return page.substring(start, page.indexOf("```", start));
    }
}
