package dev.shardleaf.jcache;

import static dev.shardleaf.jcache.Managers.tableOf;
import static dev.shardleaf.jcache.Managers.untyped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bounds and expiry, where they come from, and what a restart keeps. */
class CacheSettingsTest {
    /** Like an enum's, its hash code holds only for one run. */
    record Unsteady(int number) implements Serializable {
        static final AtomicInteger RUN = new AtomicInteger();

        @Override
        public boolean equals(Object other) {
            return other instanceof Unsteady that && number == that.number;
        }

        @Override
        public int hashCode() {
            return 31 * number + RUN.get();
        }
    }

    /** Like a class that has changed, it cannot be deserialized in a later run. */
    record Versioned(int run) implements Serializable {
        Versioned {
            if (run != Unsteady.RUN.get()) {
                throw new IllegalArgumentException("Written in run " + run);
            }
        }
    }

    @RegisterExtension
    final Managers managers = new Managers();

    private Path directory;

    @BeforeEach
    void chooseDirectory(@TempDir Path temporary) {
        directory = temporary;
    }

    @Test
    void aCacheWithNoSettingsEvictsItsOwnEntriesAndNoOthers() {
        var manager = managers.restart();
        var quiet = untyped(manager, "quiet");
        var busy = untyped(manager, "busy");
        fill(quiet, 100, 1_000);
        fill(busy, 3_000, 100_000);
        TableStats stats = busy.unwrap(ShardleafCache.class).stats();
        assertThat(stats.evictions()).isPositive();
        assertThat(tableOf(manager, "busy").options().maxMemory()).hasValue(128 << 20);
        assertThat(stats.usedBytes()).isLessThan(130 << 20);
        assertThat(quiet).hasSize(100);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "max-memory=32m\ndefault.time-to-live=10m\ncache.größe.a.max-memory=2m\ncache.größe.a.expire-after-access=1h",
                "\uFEFFmax-memory = 32 MB \r\n\r\n# a note\r\ndefault.time-to-live: PT10M\t\r\ncache.größe.a.max-memory=2MiB  \r\n  shardleaf.cache.größe.a.expire-after-access=60 m\r\n"
            })
    void aFileGivesTheSameSettingsHoweverItIsSavedAndNamed(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("shardleaf.properties"), text);
        try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            for (URI uri : Arrays.asList(
                    file.toUri(),
                    URI.create("classpath:/shardleaf.properties"),
                    URI.create("shardleaf.properties"),
                    null)) {
                var manager = managers.open(uri, loader, null);
                untyped(manager, "other");
                untyped(manager, "größe.a");
                TableOptions other = tableOf(manager, "other").options();
                TableOptions named = tableOf(manager, "größe.a").options();
                assertThat(other.maxMemory()).hasValue(16 << 20);
                assertThat(other.timeToLive()).hasValue(Duration.ofMinutes(10));
                assertThat(named.maxMemory()).hasValue(2 << 20);
                assertThat(named.expireAfterAccess()).hasValue(Duration.ofHours(1));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-memroy=1g                    | unknown key. Use max-memory
            cache.a.ttl=1m                   | unknown key
            max-memory=lots                  | is no size. Write one like 64MB
            max-memory=64                    | Give at least 4MB
            cache.a.max-memory=1g            | Raise max-memory
            cache.a.time-to-live=600         | is no time. Write one like
            default.time-to-live=0s          | Give a longer time, or none
            default.evict=yes                | is none of [true, false]
            durability=synced                | needs a directory
            directory=                       | is no path
            codec.java.util.Date=no.Such     | gives no codec
            """)
    void aBadSettingIsNamedWithItsCure(String line, String cure) {
        assertThatThrownBy(() -> managers.restart(line))
                .isInstanceOf(CacheException.class)
                .hasMessageContainingAll(line, cure);
    }

    @Test
    void aMissingFileIsAnError() {
        for (URI uri :
                List.of(directory.resolve("absent.properties").toUri(), URI.create("classpath:absent.properties"))) {
            assertThatThrownBy(() -> managers.open(uri, null, null))
                    .hasMessageContainingAll("absent.properties", "cannot be read");
        }
    }

    @Test
    void entriesExpireByTheSettingsUnlessTheCacheHasAPolicy() throws InterruptedException {
        var manager = managers.restart("default.time-to-live=50ms");
        var brief = untyped(manager, "brief");
        var own = manager.createCache(
                "own",
                new MutableConfiguration<>()
                        .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_HOUR)));
        List.of(brief, own).forEach(cache -> cache.putAll(Map.of(1, "plain")));
        List.of(brief, own).forEach(cache -> cache.put(List.of(1), "serialized"));
        Thread.sleep(100);
        assertThat(brief).isEmpty();
        assertThat(own).hasSize(2);
    }

    @Test
    void hibernatesTimestampsNeitherExpireNorAreEvicted() {
        var manager = managers.restart("max-memory=4m", "default.max-memory=4m", "default.time-to-live=1h");
        var timestamps = untyped(manager, "app.default-update-timestamps-region");
        fill(timestamps, 50, 8);
        fill(untyped(manager, "entities"), 10_000, 1_000);
        timestamps.put("added when full", 1L);
        assertThat(timestamps).hasSize(51);
        assertThat(tableOf(manager, timestamps.getName()).options().timeToLive())
                .isEmpty();
    }

    @Test
    void aDirectoryKeepsEntriesWhoseHashCodesChange() {
        var before = untyped(managers.restart("directory=" + directory), "c");
        IntStream.range(0, 600).forEach(i -> before.put(new Unsteady(i), i));
        before.put("plain", DayOfWeek.MONDAY);

        Unsteady.RUN.addAndGet(31);
        var after = untyped(managers.restart("directory=" + directory), "c");

        IntStream.range(0, 600)
                .forEach(i -> assertThat(after.get(new Unsteady(i))).isEqualTo(i));
        assertThat(after.get("plain")).isEqualTo(DayOfWeek.MONDAY);
        assertThat(after).hasSize(601);
    }

    @Test
    void aDirectoryReopensUnderALowerCapAndAShorterExpiry() {
        fill(untyped(managers.restart("directory=" + directory), "c"), 2_000, 10_000);

        var manager = managers.restart("directory=" + directory, "max-memory=8m", "default.time-to-live=1h");
        var cache = untyped(manager, "c");

        assertThat(cache).hasSizeBetween(200, 420);
        try (var cursor = tableOf(manager, "c").scan()) {
            while (cursor.next()) {
                assertThat(cursor.deadline()).isBefore(Instant.now().plusSeconds(3_601));
            }
        }
    }

    @Test
    void aPolicyThatIsAddedAtARestartExpiresTheKeptEntries() {
        untyped(managers.restart("directory=" + directory), "c").put(1, "kept");
        var manager = managers.restart("directory=" + directory);
        manager.createCache(
                "c",
                new MutableConfiguration<>()
                        .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_HOUR)));
        try (var cursor = tableOf(manager, "c").scan()) {
            assertThat(cursor.next()).isTrue();
            assertThat(cursor.deadline()).isBefore(Instant.now().plusSeconds(3_601));
        }
    }

    @Test
    void entriesThatCanNoLongerBeReadAreMissingAfterARestart() {
        var outdated = new Versioned(Unsteady.RUN.get());
        untyped(managers.restart("directory=" + directory), "c")
                .putAll(Map.of(1, outdated, outdated, 2, 3, List.of(3)));

        Unsteady.RUN.incrementAndGet();
        var cache = untyped(managers.restart("directory=" + directory), "c");

        assertThat(cache.get(1)).isNull();
        assertThat(cache).extracting(Object::toString).containsExactly("3=[3]");
    }

    @Test
    void aThousandSmallCachesFitTheDefaultCap() {
        var manager = managers.restart();
        IntStream.range(0, 1_000).forEach(number -> fill(untyped(manager, "c" + number), 30, 100));
        assertThat(manager.store().stats().evictions()).isZero();
    }

    @Test
    void aCacheStartsEmptyOnceDestroyedOrGivenOtherTypes() {
        var first = managers.restart("directory=" + directory);
        List.of("destroyed", "retyped").forEach(name -> untyped(first, name).put(1, 1));

        var second = managers.restart("directory=" + directory);
        second.destroyCache("destroyed");

        assertThat(untyped(second, "destroyed")).isEmpty();
        assertThat(second.createCache(
                        "retyped", new MutableConfiguration<Long, String>().setTypes(Long.class, String.class)))
                .isEmpty();
    }

    record Size(int width, int height) {}

    record Turned(int height, int width) {}

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"}) // Two records stand for two versions of one class.
    void aCacheStartsEmptyOnceItsRecordHasChanged() {
        Function<Class<? extends Record>, Cache<Object, Object>> reopen =
                version -> managers.restart("directory=" + directory)
                        .createCache("sizes", new ShardleafConfiguration<>().addCodec(Record.class, (Codec)
                                        Codecs.record(version)));
        reopen.apply(Size.class).put(1, new Size(2, 3));

        assertThat(reopen.apply(Size.class).get(1)).isEqualTo(new Size(2, 3));
        assertThat(reopen.apply(Turned.class).get(1)).isNull();
    }

    @Test
    void theShapeOfARecordIsKnownThroughACodecThatWrapsItsOwn() {
        Codec<Size> own = Codecs.record(Size.class);
        var objects = new ObjectCodec(
                new JavaSerialization(getClass().getClassLoader(), true),
                Map.of(Size.class, Codec.of(own::toBytes, own::fromBytes)));

        assertThat(objects.configuredTypes()).singleElement().asString().contains("width", "height");
    }

    private static void fill(Cache<Object, Object> cache, int entries, int bytes) {
        byte[] value = new byte[bytes];
        IntStream.range(0, entries).forEach(key -> cache.put(key, value));
    }
}
