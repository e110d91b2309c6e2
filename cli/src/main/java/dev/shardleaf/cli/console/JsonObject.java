package dev.shardleaf.cli.console;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** A result as JSON on one line, with its members in the order in which they were added. */
public final class JsonObject {
    private static final int NANOS_SCALE = 9;

    private final StringJoiner members = new StringJoiner(", ");

    public JsonObject add(String name, String text) {
        return addJson(name, Text.json(text));
    }

    public JsonObject add(String name, long number) {
        return addJson(name, Long.toString(number));
    }

    public JsonObject add(String name, boolean flag) {
        return addJson(name, Boolean.toString(flag));
    }

    public JsonObject add(String name, JsonObject object) {
        return addJson(name, object.toString());
    }

    /** Adds a finite number, with three decimals. */
    public JsonObject addDecimal(String name, double number) {
        return addJson(name, String.format(Locale.ROOT, "%.3f", number));
    }

    public JsonObject addSeconds(String name, Duration time) {
        return addJson(name, BigDecimal.valueOf(time.toNanos(), NANOS_SCALE).toPlainString());
    }

    public JsonObject addTexts(String name, Collection<String> texts) {
        return addJson(
                name, "[" + String.join(", ", texts.stream().map(Text::json).toList()) + "]");
    }

    public JsonObject addObjects(String name, List<JsonObject> objects) {
        return addJson(
                name,
                "["
                        + String.join(
                                ", ", objects.stream().map(JsonObject::toString).toList()) + "]");
    }

    /** Adds a value that is JSON already. */
    public JsonObject addJson(String name, String json) {
        members.add(Text.json(name) + ": " + json);
        return this;
    }

    /** Returns the object without its closing brace, for a caller whose last member is too large to hold. */
    public String toUnclosedString() {
        return "{" + members;
    }

    @Override
    public String toString() {
        return toUnclosedString() + "}";
    }
}
