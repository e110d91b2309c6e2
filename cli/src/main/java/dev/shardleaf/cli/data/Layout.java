package dev.shardleaf.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a line's fields to a row and back. The key is one field. The value is the others in UTF-8, with the byte 0xFF
 * between them: UTF-8 never uses it, so no field needs escaping or a length.
 *
 * @param columns the names of the columns, or their numbers from 1 where there is no header
 * @param keyIndex the key's place among the columns, from 0
 */
public record Layout(List<String> columns, boolean hasHeader, int keyIndex, KeyType keyType) {
    public static final byte SEPARATOR = (byte) 0xFF;

    /** The first line of a table's metadata. A header follows as a CSV record. This is a stored format. */
    private static final String METADATA = "shardleaf text rows 1; columns %d; key %d\n";

    private static final Pattern METADATA_PATTERN = Pattern.compile(METADATA.replace("%d", "([1-9]\\d{0,4})"));

    public Layout {
        columns = List.copyOf(columns);
    }

    /** Returns the layout of rows that came from no file. */
    public static Layout keyAndValue(KeyType keyType) {
        return new Layout(List.of("key", "value"), true, 0, keyType);
    }

    /** Returns the names of columns that have no header. */
    public static List<String> numbers(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
    }

    /** Returns the layout that a table keeps, or null if its metadata is something else. */
    public static @Nullable Layout fromMetadata(String metadata) {
        Matcher start = METADATA_PATTERN.matcher(metadata);
        if (!start.lookingAt()) {
            return null;
        }
        int count = Integer.parseInt(start.group(1));
        int key = Integer.parseInt(start.group(2));
        boolean hasHeader = start.end() < metadata.length();
        try {
            List<String> columns = hasHeader
                    ? CsvReader.builder()
                            .skipEmptyLines(false)
                            .ofSingleCsvRecord(metadata.substring(start.end()))
                            .getFields()
                    : numbers(count);
            return columns.size() == count && key <= count
                    ? new Layout(columns, hasHeader, key - 1, KeyType.TEXT)
                    : null;
        } catch (CsvParseException e) {
            return null;
        }
    }

    /** Returns the text that a table with text keys keeps, so that its rows can be read without the file. */
    public String toMetadata() {
        var text = new StringWriter().append(String.format(Locale.ROOT, METADATA, columns.size(), keyIndex + 1));
        if (hasHeader) {
            CsvWriter.builder()
                    .lineDelimiter(LineDelimiter.LF)
                    .bufferSize(0)
                    .build(text)
                    .writeRecord(columns);
        }
        return text.toString();
    }

    public String keyName() {
        return columns.get(keyIndex);
    }

    public List<String> decode(KeyValue row) {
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

        String decode(byte[] key) {
            return this == TEXT
                    ? new String(key, UTF_8)
                    : Long.toString(ByteBuffer.wrap(key).getLong());
        }
    }
}
