package dev.shardleaf.internal;

import dev.shardleaf.Cursor;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.read.RowStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Objects;

/** A {@link Cursor}: decodes a scan's rows when asked. */
public final class TypedCursor<K, V> implements Cursor<K, V> {
    private final Schema<K, V> schema;
    private final RowStream scan;
    private final OneThread user = new OneThread("cursor");
    private final LentBytes lentKey = new LentBytes();
    private final LentBytes lentValue = new LentBytes();
    private boolean onRow;
    private boolean failed;
    private boolean closed;

    TypedCursor(Schema<K, V> schema, RowStream scan) {
        this.schema = schema;
        this.scan = scan;
    }

    @Override
    public boolean next() {
        checkOpen();
        try (var claim = user.claim()) {
            if (failed) {
                throw new IllegalStateException(
                        "The cursor has failed, and going on could skip rows. Start a new scan.");
            }
            onRow = false;
            failed = true;
            onRow = scan.next();
            failed = false;
            return onRow;
        }
    }

    @Override
    public K key() {
        long version = startRead();
        try {
            return schema.key(scan.rows(), scan.row());
        } finally {
            user.validate(version);
        }
    }

    @Override
    public long longKey() {
        long version = startRead();
        try {
            return schema.longKey(scan.rows(), scan.row());
        } finally {
            user.validate(version);
        }
    }

    @Override
    public ByteBuffer keyBytes() {
        long version = startRead();
        try {
            return lentKey.keyOf(scan.rows(), scan.row());
        } finally {
            user.validate(version);
        }
    }

    @Override
    public ByteBuffer valueBytes() {
        long version = startRead();
        try {
            return lentValue.valueOf(scan.rows(), scan.row());
        } finally {
            user.validate(version);
        }
    }

    @Override
    public V value() {
        long version = startRead();
        try {
            return schema.value(scan.rows(), scan.row());
        } finally {
            user.validate(version);
        }
    }

    @Override
    public int value(ByteBuffer target) {
        Objects.requireNonNull(target, "target");
        long version = startRead();
        try {
            return Schema.copyValue(scan.rows(), scan.row(), target);
        } finally {
            user.validate(version);
        }
    }

    @Override
    public Instant deadline() {
        long version = startRead();
        try {
            return Deadlines.toInstant(scan.rows().deadline(scan.row()));
        } finally {
            user.validate(version);
        }
    }

    @Override
    public void close() {
        closed = true;
        if (user.tryRetire()) {
            scan.end(lentKey.hasLent() || lentValue.hasLent());
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The cursor is closed. Start a new scan.");
        }
    }

    /** Returns what to validate the read with, since another thread's {@link #next} could overwrite the row. */
    private long startRead() {
        checkOpen();
        scan.checkOpen();
        long version = user.version();
        if (!onRow) {
            throw new IllegalStateException("The cursor is not on a row. Call next(), and read only if it is true.");
        }
        return version;
    }
}
