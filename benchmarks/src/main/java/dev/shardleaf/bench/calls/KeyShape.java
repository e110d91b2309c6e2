package dev.shardleaf.bench.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.bench.harness.Keys;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;

/** The kinds of key. Entries are loaded in the order of their numbers, which is random for all but {@link #ASCENDING}. */
public enum KeyShape {
    NUMBERS("Random 8-byte numbers"),
    DENSE("Dense 8-byte numbers"),
    UUIDS("UUIDs of 16 bytes"),
    TEXT("Text of 25-30 bytes"),
    URLS("URLs of 55-60 bytes"),
    PATHS("Paths of about 110 bytes"),
    COMPOSITE("Composite keys of 20-24 bytes"),
    ASCENDING("Dense 8-byte numbers, loaded in order"),
    FILE("Keys from a file");

    private static final List<String> PREFIXES = List.of("customer:", "user:email:", "session:web:", "order:line:eu:");
    private static final List<String> SECTIONS =
            List.of("products/books/", "blog/2024/archive/", "users/profile/view/", "catalog/items/tools/");
    private static final List<String> DATASETS = List.of("clickstream", "orders", "inventory-snapshots");
    private static final long FIRST_MILLISECOND = 1_700_000_000_000L;

    final String title;

    KeyShape(String title) {
        this.title = title;
    }

    boolean hasOneLength() {
        return this == NUMBERS || this == DENSE || this == UUIDS || this == ASCENDING;
    }

    /** Returns what makes each entry's key, in a new array. Only {@link #FILE} reads the file's column. */
    IntFunction<byte[]> keys(int entries, String file, String column) {
        return switch (this) {
            case NUMBERS -> entry -> number(Keys.at(entry));
            case DENSE -> entry -> number(shuffle(entry, entries));
            case ASCENDING -> KeyShape::number;
            case UUIDS -> KeyShape::uuid;
            case TEXT -> entry -> (oneOf(PREFIXES, entry) + id(entry)).getBytes(UTF_8);
            case URLS -> entry -> ("https://www.example.com/" + oneOf(SECTIONS, entry) + id(entry)).getBytes(UTF_8);
            case PATHS -> KeyShape::path;
            case COMPOSITE -> entry -> composite(entry, entries);
            case FILE -> {
                List<byte[]> keys = CsvKeys.read(Path.of(file), column, entries);
                yield entry -> keys.get(entry).clone();
            }
        };
    }

    private static byte[] number(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /** A random UUID, with the bits of its version and variant. */
    private static byte[] uuid(int entry) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong((Keys.at(entry) & ~0xF000L) | 0x4000L)
                .putLong((Keys.at(~entry) >>> 2) | Long.MIN_VALUE)
                .array();
    }

    private static byte[] path(int entry) {
        int folder = Keys.pick(Keys.at(entry), 20 * 12 * 28);
        return ("/srv/warehouse/tenant-" + folder % 20 + "/datasets/" + oneOf(DATASETS, entry) + "/year=2024/month="
                        + (1 + folder / 20 % 12) + "/day=" + (1 + folder / (20 * 12)) + "/part-" + id(entry)
                        + ".snappy.parquet")
                .getBytes(UTF_8);
    }

    /** One of 50 tenants, the name of one of its 2,000 users with two bytes to end it, and a time. */
    private static byte[] composite(int entry, int entries) {
        int user = Keys.pick(Keys.at(entry), 100_000);
        byte[] name = ("user-" + user + "\0\0").getBytes(UTF_8);
        return ByteBuffer.allocate(Integer.BYTES + name.length + Long.BYTES)
                .putInt(user % 50)
                .put(name)
                .putLong(FIRST_MILLISECOND + 1_000L * shuffle(entry, entries))
                .array();
    }

    private static String id(int entry) {
        return HexFormat.of().toHexDigits(Keys.at(entry));
    }

    private static String oneOf(List<String> texts, int entry) {
        return texts.get(Keys.pick(~Keys.at(entry), texts.size()));
    }

    /** Permutes the numbers below the bound: a mix that can be undone is repeated until it lands below it. */
    private static int shuffle(int number, int bound) {
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(bound);
        int mask = -1 >>> (Integer.SIZE - bits);
        int mixed = number;
        do {
            for (int step = 0; step < 3; step++) {
                mixed = (mixed * 0x9E3779B1 + 1) & mask;
                mixed ^= mixed >>> (bits / 2 + 1);
            }
        } while (mixed >= bound);
        return mixed;
    }
}
