package dev.shardleaf.cli.output;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/**
 * Writes records as JSON objects, with every field's exact text under its column's name. JSON readers keep only one of
 * two members with the same name, so columns that share one are told apart by their numbers.
 *
 * <p>A repeated name gets its column number, as in {@code price_4}. Several unnamed columns become {@code column_3} and
 * so on, while a single one keeps its empty name.
 */
public final class JsonRows {
    private final List<String> columns;
    private final List<String> names = new ArrayList<>();

    public JsonRows(List<String> columns) {
        this.columns = columns;
        Map<String, Long> uses = columns.stream().collect(groupingBy(name -> name, counting()));
        var given = new HashSet<String>();
        for (String column : columns) {
            String name = column;
            int number = names.size() + 1;
            if (column.isBlank() ? uses.getOrDefault(column, 0L) > 1 : given.contains(column)) {
                name = (column.isBlank() ? "column" : column) + "_" + number;
                while (uses.containsKey(name) || given.contains(name)) {
                    name += "_" + number;
                }
            }
            given.add(name);
            names.add(name);
        }
    }

    /** Leaves out the empty fields of columns without a name, which spreadsheets add round a table. */
    public void write(List<String> fields, JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (int i = 0; i < fields.size(); i++) {
            if (!fields.get(i).isEmpty() || !columns.get(i).isBlank()) {
                json.writeStringField(names.get(i), fields.get(i));
            }
        }
        json.writeEndObject();
    }
}
