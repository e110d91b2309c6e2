package dev.shardleaf.jcache.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.jcache.ShardleafCacheManager;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import javax.cache.Caching;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.cfg.Configuration;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hibernate's second-level cache, on H2. */
class HibernateTest {
    @Entity(name = "City")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class City {
        @Id
        long id;

        String name;
        String country;
    }

    @Test
    void entitiesAndQueriesComeFromTheCacheUntilTheyChange(@TempDir Path directory) throws IOException {
        URI settings = Files.writeString(directory.resolve("cache.properties"), "default.time-to-live=1h").toUri();
        try (SessionFactory factory = new Configuration()
                .addAnnotatedClass(City.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:cities")
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .setProperty("hibernate.generate_statistics", "true")
                .setProperty("hibernate.cache.use_query_cache", "true")
                .setProperty("hibernate.javax.cache.uri", settings.toString())
                .buildSessionFactory()) {
            Statistics statistics = factory.getStatistics();
            factory.inTransaction(session -> {
                var city = new City();
                city.id = 1;
                city.name = "Christiania";
                city.country = "NO";
                session.persist(city);
            });
            assertThat(namesIn(factory, "NO")).containsExactly("Christiania");

            statistics.clear();
            assertThat(nameOf(factory, 1)).isEqualTo("Christiania");
            assertThat(namesIn(factory, "NO")).containsExactly("Christiania");
            assertThat(statistics.getPrepareStatementCount()).isZero();
            assertThat(statistics.getSecondLevelCacheHitCount()).isOne();
            assertThat(statistics.getQueryCacheHitCount()).isOne();
            assertThat(namesIn(factory, "SE")).isEmpty();

            factory.inTransaction(session -> session.find(City.class, 1L).name = "Oslo");
            assertThat(nameOf(factory, 1)).isEqualTo("Oslo");
            assertThat(namesIn(factory, "NO")).containsExactly("Oslo");

            Store store = Caching.getCachingProvider().getCacheManager(settings, null).unwrap(ShardleafCacheManager.class).store();
            Function<String, TableOptions> options = name -> store.table(name, Codecs.BYTES, Codecs.BYTES).options();
            assertThat(store.tableNames())
                    .hasSize(3)
                    .filteredOn(name -> !options.apply(name).evictWhenFull() && options.apply(name).timeToLive().isEmpty())
                    .containsExactly("default-update-timestamps-region");
            store.verify();
        }
    }

    private static String nameOf(SessionFactory factory, long id) {
        return factory.fromTransaction(session -> session.find(City.class, id).name);
    }

    private static List<String> namesIn(SessionFactory factory, String country) {
        return factory.fromTransaction(session -> session.createQuery("select name from City where country = :country", String.class)
                .setParameter("country", country)
                .setCacheable(true)
                .list());
    }
}
