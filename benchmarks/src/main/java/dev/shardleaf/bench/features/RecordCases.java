package dev.shardleaf.bench.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.ShapedCodec;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.records.RecordForm;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code Codecs.record} against codecs that are written by hand, and that spend nothing on nulls, escapes or checks. */
final class RecordCases {
    private static final int SAMPLES = 256;
    private static final int BLOB_BYTES = 256;

    private RecordCases() {}

    record Visit(int site, long time, String user) {}

    enum Stage {
        NEW,
        PAID,
        SENT
    }

    record Item(String name, int count) {}

    record Order(
            long number,
            UUID customer,
            String address,
            Stage stage,
            Instant placed,
            BigDecimal total,
            List<Item> items) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Blob(long id, byte[] body) {}

    static List<Case> all() {
        return Stream.of(
                        cases(
                                "key",
                                Codecs.record(Visit.class),
                                new VisitCodec(),
                                i -> new Visit(i % 7, 1_000_003L * i, "user-" + 7919 * i)),
                        cases("value", forValues(Order.class), new OrderCodec(), RecordCases::order),
                        cases("blob", forValues(Blob.class), new BlobCodec(), RecordCases::blob))
                .flatMap(cases -> cases)
                .toList();
    }

    /** Returns the codec as a table uses it for its values. */
    private static <R extends Record> Codec<R> forValues(Class<R> type) {
        return ShapedCodec.forValues(Codecs.record(type), RecordForm.of(type)::shape);
    }

    private static Blob blob(int i) {
        byte[] body = new byte[BLOB_BYTES];
        new Random(i).nextBytes(body);
        return new Blob(i, body);
    }

    private static Order order(int i) {
        return new Order(
                i,
                new UUID(31L * i, -i),
                i + " Long Acre, Covent Garden, London",
                Stage.values()[i % 3],
                Instant.ofEpochMilli(1_700_000_000_000L + i),
                BigDecimal.valueOf(1999L + 37L * i, 2),
                List.of(new Item("pencil-" + i, 2), new Item("notebook", i)));
    }

    private static <R extends Record> Stream<Case> cases(
            String role, Codec<R> derived, Codec<R> byHand, IntFunction<R> sample) {
        List<R> records = IntStream.range(0, SAMPLES).mapToObj(sample).toList();
        return Stream.of(
                new Case(
                        "record.encode-" + role,
                        new Side("`Codecs.record` encodes a " + role, site -> encodes(derived, records)),
                        new Side("a codec by hand encodes a " + role, site -> encodes(byHand, records))),
                new Case(
                        "record.decode-" + role,
                        new Side("`Codecs.record` decodes a " + role, site -> decodes(derived, records)),
                        new Side("a codec by hand decodes a " + role, site -> decodes(byHand, records))));
    }

    private static <R> Work encodes(Codec<R> codec, List<R> records) {
        byte[] last = codec.toBytes(records.get(SAMPLES - 1));
        RowEncoder out = new RowEncoder(new RowBuffer());
        return () -> {
            out.rows().clear();
            for (R record : records) {
                out.addValue(codec, record);
            }
            check(last, out.rows().value(SAMPLES - 1));
            return SAMPLES;
        };
    }

    private static <R> Work decodes(Codec<R> codec, List<R> records) {
        byte[][] encoded = records.stream().map(codec::toBytes).toArray(byte[][]::new);
        List<R> decoded = new ArrayList<>(records);
        RowEncoder out = new RowEncoder(new RowBuffer());
        return () -> {
            for (int i = 0; i < SAMPLES; i++) {
                decoded.set(i, codec.decode(encoded[i], 0, encoded[i].length));
            }
            out.rows().clear();
            out.addValue(codec, decoded.get(SAMPLES - 1));
            check(encoded[SAMPLES - 1], out.rows().value(0));
            return SAMPLES;
        };
    }

    private static void check(byte[] expected, byte[] actual) {
        if (!Arrays.equals(expected, actual)) {
            throw new IllegalStateException("A record has other bytes than before.");
        }
    }

    private static final class VisitCodec implements Codec<Visit> {
        @Override
        public void encode(Visit visit, ByteSink sink) {
            sink.putInt(visit.site ^ Integer.MIN_VALUE)
                    .putLong(visit.time ^ Long.MIN_VALUE)
                    .putUtf8(visit.user);
        }

        @Override
        public Visit decode(byte[] bytes, int offset, int length) {
            ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
            return new Visit(
                    in.getInt() ^ Integer.MIN_VALUE,
                    in.getLong() ^ Long.MIN_VALUE,
                    new String(bytes, in.position(), in.remaining(), UTF_8));
        }
    }

    private static final class BlobCodec implements Codec<Blob> {
        @Override
        public void encode(Blob blob, ByteSink sink) {
            sink.putLong(blob.id).putBytes(blob.body);
        }

        @Override
        public Blob decode(byte[] bytes, int offset, int length) {
            long id = ByteBuffer.wrap(bytes, offset, length).getLong();
            return new Blob(id, Arrays.copyOfRange(bytes, offset + Long.BYTES, offset + length));
        }
    }

    /** Takes a string's length for that of its UTF-8, which holds for the samples. */
    private static final class OrderCodec implements Codec<Order> {
        private static final Stage[] STAGES = Stage.values();

        @Override
        @SuppressWarnings("EnumOrdinal")
        public void encode(Order order, ByteSink sink) {
            sink.putLong(order.number);
            sink.putLong(order.customer.getMostSignificantBits()).putLong(order.customer.getLeastSignificantBits());
            sink.putInt(order.address.length()).putUtf8(order.address);
            sink.putByte(order.stage.ordinal());
            sink.putLong(order.placed.getEpochSecond()).putInt(order.placed.getNano());
            sink.putLong(order.total.unscaledValue().longValueExact()).putInt(order.total.scale());
            sink.putInt(order.items.size());
            for (Item item : order.items) {
                sink.putInt(item.name.length()).putUtf8(item.name).putInt(item.count);
            }
        }

        @Override
        public Order decode(byte[] bytes, int offset, int length) {
            ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
            return new Order(
                    in.getLong(),
                    new UUID(in.getLong(), in.getLong()),
                    text(in),
                    STAGES[in.get()],
                    Instant.ofEpochSecond(in.getLong(), in.getInt()),
                    BigDecimal.valueOf(in.getLong(), in.getInt()),
                    items(in));
        }

        private static List<Item> items(ByteBuffer in) {
            int size = in.getInt();
            List<Item> items = new ArrayList<>(size);
            for (int i = 0; i < size; i++) {
                items.add(new Item(text(in), in.getInt()));
            }
            return items;
        }

        @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
        private static String text(ByteBuffer in) {
            int length = in.getInt();
            int from = in.position();
            in.position(from + length);
            return new String(in.array(), from, length, UTF_8);
        }
    }
}
