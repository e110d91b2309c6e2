package dev.shardleaf.jcache.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Store;
import dev.shardleaf.jcache.ShardleafCacheManager;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.cache.Caching;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** A Spring Boot application that has nothing of Shardleaf's but the dependency. */
@Tag("slow")
class SpringCachingTest {
    record Book(String title, int edition) implements Serializable {}

    @EnableAutoConfiguration
    @EnableCaching
    @Import(Library.class)
    static class Application {}

    public static class Library {
        private int calls;

        public int calls() {
            return calls;
        }

        @Cacheable("books")
        public Book find(String title, int edition) {
            calls++;
            return edition == 0 ? null : new Book(title, edition);
        }

        @Cacheable(cacheNames = "shelves", key = "#p0", sync = true)
        public String shelf(long number, Library proxy) {
            calls++;
            return number == 0 ? proxy.find("Emma", 1).title() : proxy.shelf(number - 1, proxy) + "+";
        }

        @CacheEvict("books")
        public void forget(String title, int edition) {}

        @CacheEvict(cacheNames = "books", allEntries = true)
        public void forgetAll() {}
    }

    @BeforeEach
    void closeWhatTheTckLeftOpen() {
        Caching.getCachingProvider().close();
    }

    @Test
    void methodsAreCachedWithNoSettings() {
        try (var context = start()) {
            Library library = context.getBean(Library.class);
            for (int round = 0; round < 2; round++) {
                assertThat(library.find("Emma", 1)).isEqualTo(new Book("Emma", 1));
                assertThat(library.find("Emma", 0)).isNull();
                assertThat(library.shelf(2, library)).isEqualTo("Emma++");
                assertThat(library.calls()).isEqualTo(5);
            }
            library.forget("Emma", 1);
            library.find("Emma", 1);
            library.find("Emma", 0);
            assertThat(library.calls()).isEqualTo(6);
            library.forgetAll();
            library.find("Emma", 0);
            assertThat(library.calls()).isEqualTo(7);

            Store store = context.getBean(ShardleafCacheManager.class).store();
            assertThat(store.tableNames()).containsExactly("books", "shelves");
            store.verify();
        }
    }

    @Test
    void withADirectoryResultsOutlastTheApplication(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("cache.properties"),
                "directory=" + directory.resolve("data").toString().replace('\\', '/'));
        for (int expectedCalls : List.of(1, 0)) {
            try (var context =
                    start("--spring.cache.jcache.config=" + file.toUri(), "--spring.cache.cache-names=books")) {
                Library library = context.getBean(Library.class);
                assertThat(library.find("Emma", 2)).isEqualTo(new Book("Emma", 2));
                assertThat(library.calls()).isEqualTo(expectedCalls);
                context.getBean(ShardleafCacheManager.class).store().verify();
            }
        }
    }

    private static ConfigurableApplicationContext start(String... arguments) {
        return SpringApplication.run(Application.class, arguments);
    }
}
