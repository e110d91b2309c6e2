package dev.shardleaf.bench.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The distinct texts of a CSV file's column, as keys. */
final class CsvKeys {
    /** With its number, a key stays within the 511 bytes that LMDB takes. */
    private static final int MOST_BYTES = 500;

    private CsvKeys() {}

    /**
     * Returns this many keys, shuffled the same way in every JVM. When the file's texts run out they are used again,
     * each time with another number at the end. Empty fields are skipped.
     *
     * @param column a name from the header, or empty for the first column
     */
    static List<byte[]> read(Path file, String column, int count) {
        List<String> texts = List.copyOf(distinctTexts(file, column, count));
        if (texts.isEmpty()) {
            throw new UsageException(file + " has no keys below its header.");
        }
        var distinct = new LinkedHashSet<>(texts);
        for (int index = texts.size(); distinct.size() < count; index++) {
            distinct.add(texts.get(index % texts.size()) + " " + index / texts.size());
        }
        var keys = new ArrayList<>(
                distinct.stream().map(key -> key.getBytes(UTF_8)).toList());
        Collections.shuffle(keys, new Random(1));
        return keys;
    }

    private static Set<String> distinctTexts(Path file, String column, int most) {
        var texts = new LinkedHashSet<String>();
        try (CsvReader<CsvRecord> reader =
                CsvReader.builder().detectBomHeader(true).ofCsvRecord(file)) {
            Iterator<CsvRecord> records = reader.iterator();
            List<String> header = records.hasNext() ? records.next().getFields() : List.of();
            int position = column.isEmpty() ? 0 : header.indexOf(column);
            if (position < 0) {
                throw new UsageException("%s has no column '%s', only %s.".formatted(file, column, header));
            }
            while (texts.size() < most && records.hasNext()) {
                CsvRecord record = records.next();
                String text = record.getField(position);
                if (text.getBytes(UTF_8).length > MOST_BYTES) {
                    throw new UsageException("Line %d has a key of over %d bytes. Choose another column with --key."
                            .formatted(record.getStartingLineNumber(), MOST_BYTES));
                }
                if (!text.isEmpty()) {
                    texts.add(text);
                }
            }
        } catch (IOException | UncheckedIOException | CsvParseException e) {
            throw new UsageException("Could not read " + file + " as CSV: " + e);
        }
        return texts;
    }
}
