package dev.shardleaf.jcache.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.jcache.ShardleafCacheManager;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.util.List;
import java.util.function.Function;
import javax.cache.Caching;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.cfg.Configuration;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hibernate's second-level cache, on H2. */
@Tag("slow")
class HibernateTest {
    @Entity(name = "City")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class City {
        @Id
        long id;

        String name;
        String country;
    }

    @Embeddable
    record Place(String street, int number, DayOfWeek weekday) implements Serializable {}

    @Entity(name = "Market")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class Market {
        @EmbeddedId
        Place place;

        int stalls;
    }

    @Test
    void compositeIdsAndListsOfParametersAreFoundAgain() {
        try (SessionFactory factory = configure(Market.class).buildSessionFactory()) {
            factory.inTransaction(session -> {
                var market = new Market();
                market.place = new Place("Quay", 1, DayOfWeek.FRIDAY);
                market.stalls = 12;
                session.persist(market);
            });
            factory.getStatistics().clear();
            for (int round = 0; round < 2; round++) {
                factory.inTransaction(session -> {
                    assertThat(session.find(Market.class, new Place("Quay", 1, DayOfWeek.FRIDAY)).stalls)
                            .isEqualTo(12);
                    assertThat(session.createQuery(
                                            "select stalls from Market where place.weekday in :days", Integer.class)
                                    .setParameterList("days", List.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY))
                                    .setCacheable(true)
                                    .list())
                            .containsExactly(12);
                });
            }
            assertThat(factory.getStatistics().getPrepareStatementCount()).isOne();
        }
    }

    @Test
    void entitiesAndQueriesComeFromTheCacheUntilTheyChange(@TempDir Path directory) throws IOException {
        URI settings = Files.writeString(directory.resolve("cache.properties"), "default.time-to-live=1h")
                .toUri();
        try (SessionFactory factory = configure(City.class)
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

            Store store = Caching.getCachingProvider()
                    .getCacheManager(settings, null)
                    .unwrap(ShardleafCacheManager.class)
                    .store();
            Function<String, TableOptions> options =
                    name -> store.table(name, Codecs.BYTES, Codecs.BYTES).options();
            assertThat(store.tableNames())
                    .hasSize(3)
                    .filteredOn(name -> !options.apply(name).evictWhenFull()
                            && options.apply(name).timeToLive().isEmpty())
                    .containsExactly("default-update-timestamps-region");
            store.verify();
        }
    }

    private static Configuration configure(Class<?> entity) {
        return new Configuration()
                .addAnnotatedClass(entity)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:" + entity.getSimpleName())
                .setProperty("hibernate.hbm2ddl.auto", "create")
                .setProperty("hibernate.generate_statistics", "true")
                .setProperty("hibernate.cache.use_query_cache", "true");
    }

    private static String nameOf(SessionFactory factory, long id) {
        return factory.fromTransaction(session -> session.find(City.class, id).name);
    }

    private static List<String> namesIn(SessionFactory factory, String country) {
        return factory.fromTransaction(
                session -> session.createQuery("select name from City where country = :country", String.class)
                        .setParameter("country", country)
                        .setCacheable(true)
                        .list());
    }
}
