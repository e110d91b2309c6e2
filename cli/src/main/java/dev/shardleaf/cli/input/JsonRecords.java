package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.shardleaf.cli.console.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Has Jackson read a block of JSON Lines: an object on each line, whose members are the columns. A string's field is its
 * text, a null or a missing member's is empty, and any other value's is the JSON as it was written.
 *
 * <p>{@code NaN}, {@code Infinity} and {@code -Infinity} are accepted, because Python writes them. A member that
 * appears twice in one object is an error.
 */
final class JsonRecords {
    private static final int MAX_DEPTH = 256;
    private static final JsonFactory JACKSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH + 1) // The row itself is the first level.
                    .maxNameLength(Integer.MAX_VALUE) // The limit of a row bounds these three.
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final Block block;
    private final Consumer<Fields> consumer;
    private final Fields fields = new Fields();
    private final Map<String, Integer> columns = new LinkedHashMap<>();
    private final BitSet seen = new BitSet();
    private boolean takesNewColumns;
    private int count;

    JsonRecords(Block block, Consumer<Fields> consumer) {
        this.consumer = consumer;
        this.block = block;
        block.dialect().columns().forEach(name -> columns.put(name, columns.size()));
    }

    /** Returns the members of all the objects, or null if there are no objects. */
    static @Nullable List<String> membersOf(Block block) {
        var records = new JsonRecords(block, record -> {});
        records.takesNewColumns = true;
        try {
            records.read();
        } catch (Fault fault) {
            // The rows are read again, and then a fault of an earlier row may come first.
            if (records.count == 0) {
                throw fault;
            }
        }
        return records.count == 0 ? null : List.copyOf(records.columns.keySet());
    }

    /** Hands each record to the consumer, and returns how many there were. */
    int read() {
        try (JsonParser json = JACKSON.createParser(block.chars(), 0, block.length())) {
            for (; next(json); count++) {
                consumer.accept(fields);
            }
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean next(JsonParser json) throws IOException {
        long previousLine = fields.line();
        try {
            JsonToken start = json.nextToken();
            if (start == null) {
                return false;
            }
            fields.begin(block.firstLine() + json.currentTokenLocation().getLineNr() - 1);
            if (fields.line() == previousLine) {
                throw fault("text follows the object. Write each object on a line of its own.");
            }
            if (start != JsonToken.START_OBJECT) {
                throw start == JsonToken.START_ARRAY
                        ? fault("this is a JSON array. Write each object on a line of its own, as jq -c '.[]' does.")
                        : notAnObject(fields.line());
            }
        } catch (JsonProcessingException e) {
            long line = currentLine(json);
            throw line == previousLine
                    ? fault("text follows the object. Write each object on a line of its own.")
                    : notAnObject(line);
        }
        readObject(json);
        return true;
    }

    /** Jackson reads on past the end of a line. Whatever it meets there, the fault is that the line ended. */
    private void readObject(JsonParser json) throws IOException {
        Fault fault = null;
        try {
            readMembers(json);
        } catch (Fault e) {
            fault = e;
        } catch (StreamConstraintsException e) {
            fault = fault("a value is nested more than %d deep. Flatten it.".formatted(MAX_DEPTH));
        } catch (JsonProcessingException e) {
            fault = fault("this is not one whole JSON object: %s. Mend the line, or remove it."
                    .formatted(Text.quote(e.getOriginalMessage().split(": ", 2)[0])));
        }
        if (currentLine(json) != fields.line()) {
            throw fault("the line ends before its object does. Write each object on a line of its own.");
        }
        if (fault != null) {
            throw fault;
        }
    }

    private void readMembers(JsonParser json) throws IOException {
        seen.clear();
        fields.resize(columns.size());
        for (String name; (name = json.nextFieldName()) != null; ) {
            int column = columnOf(name);
            if (seen.get(column)) {
                throw fault("the object has %s twice. Remove one of them.".formatted(Text.quote(name)));
            }
            seen.set(column);
            JsonToken value = json.nextToken();
            if (value.isStructStart()) {
                int from = (int) json.currentTokenLocation().getCharOffset();
                int to = (int) json.skipChildren().currentLocation().getCharOffset();
                checkText(fields.set(column, block.chars(), from, to - from), json);
            } else if (value != JsonToken.VALUE_NULL) {
                checkText(
                        fields.set(column, json.getTextCharacters(), json.getTextOffset(), json.getTextLength()), json);
            }
        }
    }

    private int columnOf(String name) {
        Integer column = columns.get(name);
        if (column != null) {
            return column;
        }
        if (!UTF_8.newEncoder().canEncode(name)) {
            throw Fault.notText(fields.line());
        }
        if (!takesNewColumns) {
            throw fault(("the member %s is not one of the columns, which the first lines or the table settled. Name"
                            + " them all with --columns, when the table is first loaded.")
                    .formatted(Text.quote(name)));
        }
        int added = fields.add();
        columns.put(name, added);
        return added;
    }

    /** Half a surrogate pair comes from bad bytes, or else from an escape. */
    private void checkText(boolean valid, JsonParser json) {
        if (!valid) {
            var read = CharBuffer.wrap(
                    block.chars(), 0, (int) json.currentLocation().getCharOffset());
            throw UTF_8.newEncoder().canEncode(read)
                    ? fault("a string has half a surrogate pair, which is not text. Mend the escape.")
                    : Fault.notText(fields.line());
        }
    }

    private long currentLine(JsonParser json) {
        return block.firstLine() + json.currentLocation().getLineNr() - 1;
    }

    private Fault fault(String problem) {
        return new Fault(fields.line(), problem);
    }

    private static Fault notAnObject(long line) {
        return new Fault(
                line, "this is not a JSON object. Remove the line, or give --skip-lines if it is above the rows.");
    }
}
