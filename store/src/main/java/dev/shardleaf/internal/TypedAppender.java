package dev.shardleaf.internal;

import dev.shardleaf.Appender;
import dev.shardleaf.AppenderOptions;
import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.PartialBatchException;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.IdWriter;
import dev.shardleaf.internal.write.WriteScope;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.List;

/** An {@link Appender}: encodes values, under a key that its {@link IdWriter} then fills in. */
public final class TypedAppender<V> implements Appender<V> {
    /** What the table's own {@code append} uses. */
    static final AppenderOptions NO_RESERVATION = AppenderOptions.defaults().reserveFactor(1);

    private static final Long NO_ID = 0L;

    private final RawTable table;
    private final Codec<V> valueCodec;
    private final IdWriter writer;
    private final OneThread user = new OneThread("appender");
    private final long[] singleId = new long[1];
    private boolean closed;

    TypedAppender(Schema<?, V> schema, AppenderOptions options) {
        table = schema.table();
        table.checkOpen();
        if (!schema.keyCodec().equals(Codecs.LONG)) {
            throw new UnsupportedOperationException(
                    "Table '%s' cannot generate keys, because its key codec is not Codecs.LONG. Use put, or a table with that codec."
                            .formatted(table.name()));
        }
        valueCodec = schema.valueCodec();
        writer = new IdWriter(table, options);
    }

    @Override
    public long append(V value) {
        try (var claim = user.claim();
                WriteScope scope = WriteScope.borrow()) {
            checkOpen();
            encode(scope, value);
            writer.write(scope, singleId);
            return singleId[0];
        }
    }

    @Override
    public long[] appendAll(List<? extends V> values) {
        long[] ids = new long[values.size()];
        appendAll(values, ids);
        return ids;
    }

    @Override
    public void appendAll(List<? extends V> values, long[] ids) {
        int count = values.size();
        if (ids.length < count) {
            throw new IllegalArgumentException(
                    "There are %,d values and room for %,d ids. Pass a longer array.".formatted(count, ids.length));
        }
        Arrays.fill(ids, 0, count, NO_ID);
        try (var claim = user.claim();
                WriteScope scope = WriteScope.borrow()) {
            checkOpen();
            for (V value : values) {
                encode(scope, value);
            }
            if (scope.rows().size() != count) {
                throw new ConcurrentModificationException("The list changed while it was read. Nothing was written.");
            }
            writer.write(scope, ids);
        } catch (Throwable e) {
            List<Long> written = Arrays.stream(ids, 0, count)
                    .filter(id -> id != NO_ID)
                    .boxed()
                    .toList();
            e.addSuppressed(new PartialBatchException(written, count));
            throw e;
        }
    }

    @Override
    public void close() {
        try (var claim = user.claim()) {
            closed = true;
            writer.giveBackUnused();
        }
    }

    private void encode(WriteScope scope, V value) {
        scope.encoder().addPut(table.pageBytes(), Codecs.LONG, NO_ID, valueCodec, value, table.defaultDeadline());
    }

    private void checkOpen() {
        table.checkOpen();
        if (closed) {
            throw new IllegalStateException("The appender is closed. Get a new one from its table.");
        }
    }
}
