package dev.shardleaf.cli.console;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Sets Jackson to write JSON that holds no control character and nothing that could pass for a line end. */
public final class Json {
    /** Writes one JSON value. */
    public interface Value {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private static final JsonFactory JACKSON = new JsonFactoryBuilder()
            .characterEscapes(new Escapes())
            .rootValueSeparator("")
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build();

    private Json() {}

    /** Returns a generator that neither flushes nor closes the writer. */
    public static JsonGenerator generator(Writer out) throws IOException {
        return JACKSON.createGenerator(out);
    }

    public static void write(Value value, Writer out) {
        try (JsonGenerator json = generator(out)) {
            value.writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String toString(Value value) {
        var text = new StringWriter();
        write(value, text);
        return text.toString();
    }

    private static final class Escapes extends CharacterEscapes {
        private static final long serialVersionUID = 1;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[0x7F] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            boolean unsafe = Character.isISOControl(c) || c == 0x2028 || c == 0x2029;
            return unsafe ? new SerializedString("\\u%04x".formatted(c)) : null;
        }
    }
}
