package dev.shardleaf.cli.console;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.core.util.Separators.Spacing;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A result as JSON on one line, with its members in the order in which they were added. */
public final class JsonObject implements Json.Value {
    private static final int NANOS_SCALE = 9;

    private final Map<String, Json.Value> members = new LinkedHashMap<>();

    /** Adds a value that is written only when this object is, so it may be too large to hold. */
    public JsonObject add(String name, Json.Value value) {
        members.put(name, value);
        return this;
    }

    public JsonObject add(String name, String text) {
        return add(name, json -> json.writeString(text));
    }

    public JsonObject add(String name, long number) {
        return add(name, json -> json.writeNumber(number));
    }

    public JsonObject add(String name, boolean flag) {
        return add(name, json -> json.writeBoolean(flag));
    }

    /** Adds a finite number, with three decimals. */
    public JsonObject addDecimal(String name, double number) {
        return add(name, json -> json.writeNumber(String.format(Locale.ROOT, "%.3f", number)));
    }

    public JsonObject addSeconds(String name, Duration time) {
        return add(
                name,
                json -> json.writeNumber(
                        BigDecimal.valueOf(time.toNanos(), NANOS_SCALE).toPlainString()));
    }

    public JsonObject addTexts(String name, Collection<String> texts) {
        return add(name, json -> json.writeArray(texts.toArray(String[]::new), 0, texts.size()));
    }

    public JsonObject addObjects(String name, List<JsonObject> objects) {
        return add(name, json -> {
            json.writeStartArray();
            for (JsonObject object : objects) {
                object.writeTo(json);
            }
            json.writeEndArray();
        });
    }

    @Override
    public void writeTo(JsonGenerator json) throws IOException {
        if (json.getPrettyPrinter() == null) {
            json.setPrettyPrinter(oneLine());
        }
        json.writeStartObject();
        for (var member : members.entrySet()) {
            json.writeFieldName(member.getKey());
            member.getValue().writeTo(json);
        }
        json.writeEndObject();
    }

    @Override
    public String toString() {
        return Json.toString(this);
    }

    /** Puts a space after each colon and comma. */
    private static DefaultPrettyPrinter oneLine() {
        return new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Spacing.AFTER)
                        .withObjectEntrySpacing(Spacing.AFTER)
                        .withArrayValueSpacing(Spacing.AFTER)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withObjectIndenter(null)
                .withArrayIndenter(null);
    }
}
