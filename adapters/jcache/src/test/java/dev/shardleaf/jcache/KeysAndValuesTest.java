package dev.shardleaf.jcache;

import static dev.shardleaf.jcache.Managers.untyped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.interceptor.SimpleKey;

/** Which keys are one key, and which values come back. */
class KeysAndValuesTest {
    record Point(int x, int y) implements Serializable {}

    record Forbidden(String text) implements Serializable {}

    record Unserializable(String text) {}

    /** Equal by its name alone, and with a hash code that every instance shares. */
    record Tagged(String name, int ignored) implements Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof Tagged that && name.equals(that.name);
        }

        @Override
        public int hashCode() {
            return 7;
        }
    }

    public static final class TextCodec implements Codec<Unserializable> {
        @Override
        public void encode(Unserializable value, ByteSink sink) {
            sink.putUtf8(value.text());
        }

        @Override
        public Unserializable decode(byte[] bytes, int offset, int length) {
            return new Unserializable(Codecs.STRING.decode(bytes, offset, length));
        }
    }

    @RegisterExtension
    final Managers managers = new Managers();

    static Stream<List<Object>> equalKeysWithOtherBytes() {
        String shared = "a";
        return Stream.of(
                List.of(new SimpleKey(shared, shared), new SimpleKey(shared, String.valueOf(new char[] {'a'}))),
                List.of(new LinkedHashSet<>(List.of(1, 2, 3)), new LinkedHashSet<>(List.of(3, 2, 1))),
                List.of(new HashMap<>(Map.of(1, 2, 17, 3)), new TreeMap<>(Map.of(1, 2, 17, 3))),
                List.of(List.of("x".repeat(5_000)), new ArrayList<>(List.of("x".repeat(5_000)))),
                List.of(new Tagged("a", 1), new Tagged("a", 2)));
    }

    @ParameterizedTest
    @MethodSource("equalKeysWithOtherBytes")
    void equalKeysAreOneKey(List<Object> keys) {
        var cache = untyped(managers.restart(), "c");
        cache.put(keys.get(0), "first");
        assertThat(cache.getAndPut(keys.get(1), "second")).isEqualTo("first");
        assertThat(cache.get(keys.get(0))).isEqualTo("second");
        assertThat(cache).hasSize(1);
        assertThat(cache.remove(keys.get(1))).isTrue();
        assertThat(cache).isEmpty();
    }

    @Test
    void everyKindOfObjectIsItsOwnKeyAndComesBackAsAValue() {
        List<Object> objects = List.of(
                1L,
                1,
                (short) 1,
                (byte) 1,
                1.0,
                1f,
                0.0,
                -0.0,
                Double.NaN,
                true,
                '1',
                "1",
                "",
                "é€",
                "😀",
                "\uD83D",
                "\uD83E",
                "?",
                "€".repeat(333),
                "€".repeat(334),
                "x".repeat(999),
                "x".repeat(1_000),
                "x".repeat(50_000),
                "x".repeat(50_001),
                new UUID(1, 2),
                BigInteger.ONE,
                BigInteger.TEN.pow(5_000),
                new BigDecimal("1.0"),
                new BigDecimal("1.00"),
                new Point(0, 31),
                new Point(1, 0),
                DayOfWeek.MONDAY,
                int.class,
                List.of(),
                Instant.EPOCH);
        var cache = untyped(managers.restart(), "c");
        objects.forEach(object -> assertThat(cache.putIfAbsent(object, object)).isTrue());
        objects.forEach(object -> assertThat(cache.get(object)).isEqualTo(object));
        objects.forEach(object -> cache.put(object, object));
        assertThat(cache.getAll(new HashSet<>(objects)))
                .hasSameSizeAs(objects)
                .allSatisfy((key, value) -> assertThat(value).isEqualTo(key));
        assertThat(cache).extracting(Cache.Entry::getKey).containsExactlyInAnyOrderElementsOf(objects);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 999, 1_000, 5_000})
    void byteArraysCountByTheirContent(int length) {
        var cache = managers.restart()
                .createCache("c", new MutableConfiguration<byte[], byte[]>().setTypes(byte[].class, byte[].class));
        cache.put(new byte[length], new byte[] {1});
        assertThat(cache.replace(new byte[length], new byte[] {1}, new byte[] {2}))
                .isTrue();
        assertThat(cache.get(new byte[length])).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void agreesWithAMapWhenHashCodesCollide(long seed) {
        var random = new SplittableRandom(seed);
        var cache = untyped(managers.restart(), "c");
        var model = new HashMap<Object, Object>();
        Supplier<Object> keys = () -> random.nextBoolean()
                ? new Tagged("k" + random.nextInt(8), random.nextInt())
                : (Object) random.nextLong(8);
        for (int step = 0; step < 1_500; step++) {
            Object key = keys.get();
            Set<Object> batch = Stream.generate(keys).limit(4).collect(Collectors.toSet());
            int value = random.nextInt(3);
            switch (random.nextInt(7)) {
                case 0 -> assertThat(cache.getAndPut(key, value)).isEqualTo(model.put(key, value));
                case 1 -> assertThat(cache.getAndRemove(key)).isEqualTo(model.remove(key));
                case 2 -> assertThat(cache.replace(key, 0, value)).isEqualTo(model.replace(key, 0, value));
                case 3 -> assertThat(cache.putIfAbsent(key, value)).isEqualTo(model.putIfAbsent(key, value) == null);
                case 4 -> {
                    Map<Object, Object> entries = batch.stream().collect(Collectors.toMap(each -> each, each -> value));
                    cache.putAll(entries);
                    model.putAll(entries);
                }
                case 5 -> {
                    cache.removeAll(batch);
                    model.keySet().removeAll(batch);
                }
                default ->
                    assertThat(cache.getAll(batch))
                            .isEqualTo(batch.stream()
                                    .filter(model::containsKey)
                                    .collect(Collectors.toMap(each -> each, model::get)));
            }
        }
        assertThat(cache).hasSize(model.size());
    }

    @Test
    void whatCannotBeStoredOrFoundAgainIsRefused() {
        var cache = untyped(managers.restart(), "c");
        assertThatThrownBy(() -> cache.put(new int[] {1}, 1))
                .hasMessageContaining("does not equal its own serialized copy");
        assertThatThrownBy(() -> cache.put(1, List.of(new Unserializable("a"))))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("Unserializable is not Serializable");
        assertThat(cache).isEmpty();
    }

    @Test
    void codecsTakeThePlaceOfSerialization() {
        var fromSettings = untyped(
                managers.restart("codec." + Unserializable.class.getName() + "=" + TextCodec.class.getName()), "c");
        fromSettings.put(new Unserializable("key"), new Unserializable("value"));
        assertThat(fromSettings.get(new Unserializable("key"))).isEqualTo(new Unserializable("value"));

        Cache<Object, Object> fromCode = managers.restart()
                .createCache("c", new ShardleafConfiguration<>().addCodec(Unserializable.class, new TextCodec()));
        fromCode.put(1, new Unserializable("value"));
        assertThat(fromCode.get(1)).isEqualTo(new Unserializable("value"));
    }

    @Test
    void theJvmsFilterApplies() {
        ObjectInputFilter.Config.setSerialFilter(
                ObjectInputFilter.Config.createFilter("!" + Forbidden.class.getName()));
        var cache = untyped(managers.restart(), "c");
        cache.putAll(Map.of(1, List.of(new Forbidden("a")), 2, new Point(1, 2)));
        assertThatThrownBy(() -> cache.get(1))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("REJECTED");
        assertThat(cache.get(2)).isEqualTo(new Point(1, 2));
        assertThat(cache.remove(1)).isTrue();
    }

    @Test
    void valuesAreOfTheManagersClassLoader() throws IOException {
        URL classes = Point.class.getProtectionDomain().getCodeSource().getLocation();
        try (var loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            var cache = untyped(managers.open(null, loader, null), "c");
            cache.put(1, new Point(1, 2));
            Object copy = cache.get(1);
            cache.put(2, copy);
            assertThat(copy.getClass().getClassLoader()).isSameAs(loader);
            assertThat(cache.get(2)).isEqualTo(copy).hasToString("Point[x=1, y=2]");
        }
    }
}
