package dev.shardleaf.internal.encoding;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Objects;
import java.util.function.Consumer;

/** Lets codecs write straight into a buffer of rows. A row that fails half-way leaves nothing behind. */
public final class RowEncoder implements ByteSink {

    private final RowBuffer rows;
    private final byte[] overflow = new byte[Long.BYTES];

    /** The bytes written to this row. Past the limit they are only counted, so that the refusal can name the size. */
    private long length;

    private long limit;
    private long markedLength;
    private boolean mustSort = true;

    public RowEncoder(RowBuffer rows) {
        this.rows = rows;
    }

    /** Returns the bytes of a key or a value by themselves. */
    public static <T> byte[] toBytes(Codec<T> codec, T value) {
        return toBytes(out -> codec.encode(Objects.requireNonNull(value, "value"), out));
    }

    /** Returns the bytes that a function writes. */
    public static byte[] toBytes(Consumer<RowEncoder> writer) {
        RowEncoder out = new RowEncoder(new RowBuffer());
        out.begin();
        int keyLength = out.beginValue();
        writer.accept(out);
        out.finish(keyLength, RowFormat.NEVER);
        return out.rows.value(0);
    }

    /** Appends a put of the empty key, which serves to encode anything by itself. */
    public <T> void addValue(Codec<T> codec, T value) {
        begin();
        finishWithValue(codec, value, RowFormat.NEVER);
    }

    /** Appends a put for a store with pages of this size, which limits the key's. */
    public <K, V> void addPut(int pageBytes, Codec<K> keyCodec, K key, Codec<V> valueCodec, V value, long deadline) {
        beginWithKey(pageBytes, keyCodec, key);
        finishWithValue(valueCodec, value, deadline);
    }

    /** Appends a put of another row's key. */
    public <V> void addPut(RowList keys, int row, Codec<V> valueCodec, V value, long deadline) {
        begin();
        putBytes(keys.array(), keys.keyOffset(row), keys.keyLength(row));
        finishWithValue(valueCodec, value, deadline);
    }

    /** Appends a removal, which also serves as a bare key. */
    public <K> void addRemoval(int pageBytes, Codec<K> keyCodec, K key) {
        beginWithKey(pageBytes, keyCodec, key);
        rows.commitContent((int) length, 0, true);
    }

    /** Returns the buffer, to append rows that are encoded already. */
    public RowBuffer rows() {
        return rows;
    }

    @Override
    public ByteSink putByte(int value) {
        int at = claim(1);
        target()[at] = (byte) value;
        return this;
    }

    @Override
    public ByteSink putInt(int value) {
        int at = claim(Integer.BYTES);
        Bytes.putIntLittleEndian(target(), at, Integer.reverseBytes(value));
        return this;
    }

    @Override
    public ByteSink putLong(long value) {
        int at = claim(Long.BYTES);
        Bytes.putLongBigEndian(target(), at, value);
        return this;
    }

    @Override
    public ByteSink putBytes(byte[] bytes, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, bytes.length);
        int at = claim(count);
        if (length <= limit) {
            System.arraycopy(bytes, offset, target(), at, count);
        }
        return this;
    }

    @Override
    public ByteSink putUtf8(String text) {
        return putUtf8(text, 0, text.length());
    }

    /** Appends the low sixteen bits of {@code value}. */
    public ByteSink putShort(int value) {
        int at = claim(Short.BYTES);
        byte[] target = target();
        target[at] = (byte) (value >> Byte.SIZE);
        target[at + 1] = (byte) value;
        return this;
    }

    /** Tells the components of a record whether their bytes must sort as they do. */
    public void mustSort(boolean sorts) {
        mustSort = sorts;
    }

    public boolean mustSort() {
        return mustSort;
    }

    /** Remembers how much has been written. */
    public void mark() {
        markedLength = length;
    }

    /** Takes back what was written since the last {@link #mark}. */
    public void cutAtMark() {
        length = markedLength;
    }

    /** Appends part of a text, which must not split a surrogate pair. */
    ByteSink putUtf8(String text, int from, int to) {
        long count = Utf8.length(text, from, to);
        int at = claim(count);
        if (length <= limit) {
            Utf8.encode(text, from, to, count, target(), at);
        }
        return this;
    }

    private void begin() {
        length = 0;
        limit = RowFormat.MAX_KEY_BYTES;
    }

    private <K> void beginWithKey(int pageBytes, Codec<K> codec, K key) {
        begin();
        codec.encode(Objects.requireNonNull(key, "key"), this);
        if (length > Index.maxKeyBytes(pageBytes)) {
            throw Index.keyTooLong(length, pageBytes);
        }
        rows.reserveContent((int) length);
    }

    private <V> void finishWithValue(Codec<V> codec, V value, long deadline) {
        int keyLength = beginValue();
        codec.encode(Objects.requireNonNull(value, "value"), this);
        finish(keyLength, deadline);
    }

    /** Returns the length of the key. */
    private int beginValue() {
        limit = length + RowFormat.MAX_VALUE_BYTES;
        return (int) length;
    }

    private void finish(int keyLength, long deadline) {
        if (length > limit) {
            throw RowFormat.tooLong("value", length - keyLength, RowFormat.MAX_VALUE_BYTES);
        }
        rows.reserveContent((int) length);
        rows.commitPut(keyLength, (int) length - keyLength, deadline);
    }

    /** Returns where in {@link #target} the next bytes go. */
    private int claim(long count) {
        long at = length;
        length += count;
        if (length > limit) {
            return 0;
        }
        return rows.reserveContent((int) length) + (int) at;
    }

    private byte[] target() {
        return length > limit ? overflow : rows.array();
    }
}
