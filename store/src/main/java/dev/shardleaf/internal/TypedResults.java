package dev.shardleaf.internal;

import dev.shardleaf.Results;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.read.ReadScope;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Results}: a row for each key, which is a removal if it had no value. */
public final class TypedResults<V> implements Results<V> {
    private static final byte[] NO_KEY = {};

    private final Schema<?, V> schema;
    private final RowBuffer rows = RowBuffer.forBatch();
    private final LentBytes lent = new LentBytes();
    private final OneThread user = new OneThread("result of getAll");
    private final Reads.Answers answers = this::add;

    TypedResults(Schema<?, V> schema) {
        this.schema = schema;
    }

    <K> void fill(Reads<K, V> reads, List<? extends K> keys) {
        if (reads.table != schema.table()) {
            throw new IllegalArgumentException(
                    "These results are for another table. Get them from this table's newResults().");
        }
        try (var claim = user.claim()) {
            rows.clear();
            try {
                reads.findAll(keys, answers);
            } catch (Throwable e) {
                rows.clear();
                throw e;
            }
        }
    }

    @Override
    public int size() {
        return rows.size();
    }

    @Override
    public @Nullable V value(int position) {
        long version = user.version();
        try {
            return isAbsent(position) ? null : schema.value(rows, position);
        } finally {
            user.validate(version);
        }
    }

    @Override
    public @Nullable ByteBuffer valueBytes(int position) {
        long version = user.version();
        try {
            return isAbsent(position) ? null : lent.valueOf(rows, position);
        } finally {
            user.validate(version);
        }
    }

    private boolean isAbsent(int position) {
        if (position < 0 || position >= size()) {
            throw new IllegalArgumentException(
                    "The last getAll had %d keys, and none at %d. Count from 0.".formatted(size(), position));
        }
        return rows.isRemoval(position);
    }

    private void add(RowList found, int row) {
        if (row == ReadScope.ABSENT) {
            rows.remove(NO_KEY);
        } else {
            rows.add(found, row);
        }
    }
}
