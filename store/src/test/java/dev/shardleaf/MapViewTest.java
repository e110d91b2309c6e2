package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What Guava's suite leaves out: large maps, views of views, races, byte arrays and keys that cannot be stored. */
class MapViewTest {
    private final Store store =
            Store.builder().pageSize(512).maxMemory(64 << 20).open();
    private final Table<Integer, Integer> numbers = store.table(
            "numbers", Codecs.INT, Codecs.INT, TableOptions.defaults().partitions(3));

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @Test
    void viewsOfViewsAgreeWithATreeMap() {
        SplittableRandom random = new SplittableRandom(1);
        TreeMap<Integer, Integer> model = new TreeMap<>();
        for (int round = 0; round < 1500; round++) {
            random.ints(5, -200, 200)
                    .forEach(key -> assertThat(numbers.asMap().put(key, -key)).isEqualTo(model.put(key, -key)));
            NavigableMap<Integer, Integer> expected = model;
            NavigableMap<Integer, Integer> actual = numbers.asMap();
            for (int depth = 0; depth < 4; depth++) {
                var narrow = narrowing(random);
                try {
                    expected = narrow.apply(expected);
                    actual = narrow.apply(actual);
                } catch (IllegalArgumentException e) {
                    assertBothRefuse(narrow, expected, actual);
                }
            }
            int key = random.nextInt(-220, 220);
            assertThat(List.copyOf(actual.entrySet())).isEqualTo(List.copyOf(expected.entrySet()));
            assertThat(actual.lowerEntry(key)).isEqualTo(expected.lowerEntry(key));
            assertThat(actual.ceilingKey(key)).isEqualTo(expected.ceilingKey(key));
            assertThat(actual.remove(key)).isEqualTo(expected.remove(key));
            assertThat(actual.pollLastEntry()).isEqualTo(expected.pollLastEntry());
            if (round % 50 == 0) {
                actual.clear();
                expected.clear();
            }
            assertThat(numbers.size()).isEqualTo(model.size());
        }
    }

    private static UnaryOperator<NavigableMap<Integer, Integer>> narrowing(SplittableRandom random) {
        int a = 50 * random.nextInt(-4, 5); // Few edges, so that they often coincide.
        int b = 50 * random.nextInt(-4, 5);
        boolean withA = random.nextBoolean();
        boolean withB = random.nextBoolean();
        return switch (random.nextInt(4)) {
            case 0 -> map -> map.headMap(a, withA);
            case 1 -> map -> map.tailMap(a, withA);
            case 2 -> map -> map.subMap(a, withA, b, withB);
            default -> NavigableMap::descendingMap;
        };
    }

    private static <M> void assertBothRefuse(UnaryOperator<M> narrow, M expected, M actual) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> assertThat(narrow.apply(expected)).isNull());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> assertThat(narrow.apply(actual)).isNull());
    }

    @Test
    void racingFunctionsRunOnce() throws Exception {
        var map = numbers.asMap();
        AtomicInteger merges = new AtomicInteger();
        AtomicInteger creations = new AtomicInteger();
        new Race()
                .workers(4, thread -> {
                    for (int i = 1; i <= 5000; i++) {
                        map.merge(0, 1, (a, b) -> {
                            merges.incrementAndGet();
                            return a + b;
                        });
                        map.computeIfAbsent(i, key -> creations.incrementAndGet());
                    }
                })
                .finish();
        assertThat(map.get(0)).isEqualTo(20_000);
        assertThat(merges).hasValue(19_999);
        assertThat(creations).hasValue(5000);
    }

    @Test
    void racingPollersGetEachRowOnce() throws Exception {
        IntStream.range(0, 5000).forEach(key -> numbers.put(key, key));
        Queue<Integer> polled = new ConcurrentLinkedQueue<>();
        new Race()
                .workers(4, thread -> {
                    for (Integer key; (key = numbers.asMap().keySet().pollFirst()) != null; ) {
                        polled.add(key);
                    }
                })
                .finish();
        assertThat(polled).hasSize(5000).doesNotHaveDuplicates();
    }

    @Test
    void aPollThatLosesItsKeyLooksAgainFromTheStart() {
        Table<byte[], Integer> rival = store.table("queue", Codecs.BYTES, Codecs.INT);
        rival.put(bytes(5), 5);
        Codec<byte[]> overtaken = Codec.of(key -> key, key -> {
            if (key[0] == 5) {
                rival.put(bytes(1), 1);
                rival.remove(key);
            }
            return key;
        });
        var queue = store.table("queue", overtaken, Codecs.INT).asMap();
        assertThat(queue.pollFirstEntry()).isEqualTo(Map.entry(bytes(1), 1));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPollPassesKeysThatTheCodecCannotNameAgain() {
        store.table("queue", Codecs.BYTES, Codecs.INT).putAll(Map.of(bytes(1, 0), 1, bytes(2, 0), 2, bytes(3), 3));
        Codec<Byte> firstByte = Codec.of(key -> new byte[] {key}, key -> key[0]);
        var queue = store.table("queue", firstByte, Codecs.INT).asMap();
        assertThat(queue.pollFirstEntry()).isEqualTo(Map.entry((byte) 3, 3));
        assertThat(queue.pollFirstEntry()).isNull();
    }

    @Test
    void removeIfSparesAValueThatChangedAfterItWasJudged() {
        numbers.put(1, 1);
        assertThat(numbers.asMap().values().removeIf(value -> numbers.replace(1, value, 2)))
                .isFalse();
        assertThat(numbers.get(1)).isEqualTo(2);
    }

    @Test
    void aFunctionMayNotWrite() {
        var map = numbers.asMap();
        assertThatIllegalStateException().isThrownBy(() -> map.computeIfAbsent(1, key -> map.put(2, 2)));
        assertThat(map).isEmpty();
    }

    @Test
    void putAllOutsideAViewWritesNothing() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> numbers.asMap().headMap(5).putAll(Map.of(1, 1, 5, 5)));
        assertThat(numbers.size()).isZero();
    }

    @Test
    void byteArraysCountByContent() {
        var map = store.table("bytes", Codecs.BYTES, Codecs.BYTES).asMap();
        var twin = store.table("twin", Codecs.BYTES, Codecs.BYTES).asMap();
        for (int i : new int[] {0xFF, 1, 0x80, 2}) {
            map.put(bytes(i), bytes(i, i));
        }
        twin.putAll(map);

        assertThat(map.equals(twin)).isTrue();
        assertThat(map.hashCode()).isEqualTo(twin.hashCode());
        assertThat(map.lastKey()).isEqualTo(bytes(0xFF));
        assertThat(map.containsValue(bytes(1, 1))).isTrue();
        assertThat(map.replace(bytes(1), bytes(1, 1), bytes())).isTrue();
        assertThat(map.equals(twin)).isFalse();
        assertThat(map.keySet().retainAll(List.of(bytes(1), bytes(2), bytes(0x80))))
                .isTrue();
        assertThat(map.values().removeAll(Set.of(bytes(2, 2)))).isTrue();
        assertThat(map.entrySet().retainAll(Set.of(Map.entry(bytes(1), bytes()))))
                .isTrue();
        assertThat(new ArrayList<>(map.keySet())).containsExactly(bytes(1));
    }

    @Test
    void aKeyThatCannotBeStoredIsAbsent() {
        var map = store.table("text", Codecs.STRING, Codecs.STRING).asMap();
        map.putAll(Map.of("a", "1", "c", "2"));
        String tooLong = "b".repeat(20_000);
        for (String key : List.of(tooLong, "b\uD800")) {
            assertThat(map.get(key)).isNull();
            assertThat(map.tailMap("a").containsKey(key)).isFalse();
            assertThat(map.remove(key)).isNull();
            assertThatIllegalArgumentException().isThrownBy(() -> map.put(key, ""));
        }
        assertThat(map.higherKey(tooLong)).isEqualTo("c");
        assertThat(map.lowerKey(tooLong)).isEqualTo("a");
    }

    @Test
    void anotherTypeIsRefusedAsAKeyAndUnequalAsAValue() {
        numbers.put(1, 1);
        Map<?, ?> map = numbers.asMap();
        assertThatThrownBy(() -> assertThat(map.get("1")).isNull()).isInstanceOf(ClassCastException.class);
        assertThat(map.containsValue("1")).isFalse();
        assertThat(map.remove(1, 1L)).isFalse();
        assertThat(map.equals(Map.of("1", 1))).isFalse();
    }

    @Test
    void aFunctionsExceptionReachesTheCaller() {
        numbers.put(1, 1);
        RuntimeException thrown = new IllegalArgumentException();
        assertThat(catchThrowable(() -> numbers.asMap().computeIfPresent(1, (key, value) -> {
                    throw thrown;
                })))
                .isSameAs(thrown);
    }

    @Test
    void streamsFollowTheirRangeAndSurviveWriters() {
        IntStream.range(0, 5000).forEach(key -> numbers.put(key, 2 * key));
        assertThat(numbers.stream(Range.between(3, 5).descending())).containsExactly(Map.entry(4, 8), Map.entry(3, 6));
        assertThat(numbers.stream().parallel().map(Map.Entry::getKey).toList())
                .hasSize(5000)
                .isSorted();
        assertThat(numbers.asMap().keySet().stream().filter(numbers::remove).toList())
                .hasSize(5000);
    }

    private static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) {
            bytes[i] = (byte) values[i];
        }
        return bytes;
    }
}
