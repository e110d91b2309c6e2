package dev.shardleaf.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Maps a line's fields to a row and back. The key is one field. The value is the others in UTF-8, with the byte 0xFF
 * between them: UTF-8 never uses it, so no field needs escaping or a length.
 *
 * @param columns the names of the columns, or their numbers from 1 where there is no header
 * @param keyIndex the key's place among the columns, from 0
 */
public record Layout(List<String> columns, boolean hasHeader, int keyIndex, KeyType keyType) {
    private static final byte SEPARATOR = (byte) 0xFF;

    public Layout {
        columns = List.copyOf(columns);
    }

    public Row encode(List<String> fields) {
        var value = new ByteArrayOutputStream();
        int written = 0;
        for (int i = 0; i < fields.size(); i++) {
            if (i != keyIndex) {
                if (written++ > 0) {
                    value.write(SEPARATOR);
                }
                value.writeBytes(fields.get(i).getBytes(UTF_8));
            }
        }
        return new Row(keyType.encode(fields.get(keyIndex)), value.toByteArray());
    }

    public List<String> decode(Row row) {
        var fields = new ArrayList<String>(columns.size());
        byte[] value = row.value();
        for (int start = 0; fields.size() < columns.size() - 1; ) {
            int end = start;
            while (end < value.length && value[end] != SEPARATOR) {
                end++;
            }
            fields.add(new String(value, start, end - start, UTF_8));
            start = Math.min(end + 1, value.length); // Fields past the end of a value are empty.
        }
        fields.add(keyIndex, keyType.decode(row.key()));
        return fields;
    }

    /** How a key's text is stored. */
    public enum KeyType {
        /** As UTF-8. */
        TEXT,
        /** As eight bytes, the highest first. */
        NUMBER;

        public static byte[] encode(long number) {
            return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        }

        byte[] encode(String key) {
            return this == TEXT ? key.getBytes(UTF_8) : encode(Long.parseLong(key));
        }

        String decode(byte[] key) {
            return this == TEXT
                    ? new String(key, UTF_8)
                    : Long.toString(ByteBuffer.wrap(key).getLong());
        }
    }
}
