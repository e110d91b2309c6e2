package dev.shardleaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.internal.encoding.RowEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Text, and the codecs and partitioners that users write. */
class CodecTest {
    private final Store store = Store.builder().open();

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @Test
    void everyCodePointIsEncodedAsByTheJdk() {
        int[] codePoints = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(codePoint -> Character.getType(codePoint) != Character.SURROGATE)
                .toArray();
        String text = new String(codePoints, 0, codePoints.length);
        assertThat(Arrays.mismatch(RowEncoder.toBytes(Codecs.STRING, text), text.getBytes(UTF_8)))
                .isEqualTo(-1);
    }

    @Test
    void textIsRefusedExactlyWhenTheJdkCannotEncodeIt() {
        String edges = "a\177\200\u07FF\u0800\uD7FF\uD800\uDBFF\uDC00\uDFFF\uE000\uFFFF";
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 3000; round++) {
            StringBuilder chars = new StringBuilder();
            random.ints(random.nextInt(5), 0, edges.length()).forEach(i -> chars.append(edges.charAt(i)));
            String text = chars.toString();
            if (UTF_8.newEncoder().canEncode(text)) {
                assertThat(RowEncoder.toBytes(Codecs.STRING, text)).isEqualTo(text.getBytes(UTF_8));
            } else {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> RowEncoder.toBytes(Codecs.STRING, text))
                        .withMessageContaining("surrogate");
            }
        }
    }

    @Test
    void aUsersCodecWritesThroughEveryMethodOfTheSink() {
        record Person(boolean active, int age, long id, String name) {}
        Codec<Person> people = new Codec<>() {
            @Override
            public void encode(Person person, ByteSink sink) {
                sink.putByte(person.active ? 1 : 0).putInt(person.age).putLong(person.id);
                sink.putBytes(new byte[] {7, 8, 9}, 1, 1).putUtf8(person.name);
            }

            @Override
            public Person decode(byte[] bytes, int offset, int length) {
                ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
                return new Person(
                        in.get() == 1,
                        in.getInt(),
                        in.getLong(),
                        in.get() == 8 ? UTF_8.decode(in).toString() : "");
            }
        };
        Table<Person, Person> table = store.table("people", people, people);
        Person key = new Person(true, -36, 1L << 40, "Zoë".repeat(100));
        Person value = new Person(false, 85, -1, "é".repeat(100_000));
        table.put(key, value);
        assertThat(table.stream()).containsExactly(Map.entry(key, value));
    }

    @Test
    void aCodecThatFailsHalfWayLeavesABatchAsItWas() {
        Error thrown = new AssertionError();
        Codec<String> picky = new Codec<>() {
            @Override
            public void encode(String text, ByteSink sink) {
                sink.putUtf8(text);
                if (text.equals("bad")) {
                    throw thrown;
                }
            }

            @Override
            public String decode(byte[] bytes, int offset, int length) {
                return Codecs.STRING.decode(bytes, offset, length);
            }
        };
        Table<String, String> table = store.table("t", picky, picky);
        Batch<String, String> batch = table.newBatch().put("a", "1");
        assertThat(catchThrowable(() -> batch.put("b", "bad"))).isSameAs(thrown);
        table.write(batch.put("c", "3"));
        assertThat(table.stream()).containsExactly(Map.entry("a", "1"), Map.entry("c", "3"));
    }

    @Test
    void aUsersPartitionerPlacesRowsAndCannotDamageThem() {
        Table<String, Integer> table = partitionedBy(key -> {
            int letter = key.get(0) - 'a';
            key.put(new byte[key.remaining()]);
            return letter;
        });
        table.putAll(Map.of("ax", 1, "cx", 2, "cy", 3));
        assertThat(IntStream.range(0, 3)
                        .mapToObj(number -> table.partition(number).size()))
                .containsExactly(1L, 0L, 2L);
        assertThat(table.asMap().keySet()).containsExactly("ax", "cx", "cy");
    }

    @Test
    void aPartitionOutOfRangeIsRefusedBeforeAnythingIsWritten() {
        Table<String, Integer> table = partitionedBy(key -> key.get(0) - 'a');
        assertThatIllegalArgumentException()
                .isThrownBy(() -> table.putAll(Map.of("a", 1, "d", 2)))
                .withMessageContaining("'first-letter' chose partition 3");
        try (var loader = table.loader()) {
            assertThatIllegalArgumentException().isThrownBy(() -> loader.put("A", 1));
        }
        assertThat(table.size()).isZero();
    }

    private Table<String, Integer> partitionedBy(ToIntFunction<ByteBuffer> mapping) {
        Partitioner partitioner = new Partitioner() {
            @Override
            public String name() {
                return "first-letter";
            }

            @Override
            public int partitionOf(byte[] key, int offset, int length, int partitions) {
                return mapping.applyAsInt(ByteBuffer.wrap(key, offset, length).slice());
            }
        };
        return store.table(
                "t",
                Codecs.STRING,
                Codecs.INT,
                TableOptions.defaults().partitions(3).partitioner(partitioner));
    }

    @Test
    void aCodecOfTwoFunctionsRefusesNullFromEither() {
        Codec<String> broken = Codec.of(text -> null, bytes -> null);
        assertThatThrownBy(() -> broken.toBytes("a")).hasMessageContaining("encoder returned null");
        assertThatThrownBy(() -> broken.fromBytes(new byte[1])).hasMessageContaining("decoder returned null");
    }
}
