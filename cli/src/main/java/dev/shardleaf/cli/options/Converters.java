package dev.shardleaf.cli.options;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.IndexKind;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.InputOptions.Format;
import dev.shardleaf.cli.load.ValueSize;
import dev.shardleaf.cli.node.NodeSettings.Strategy;
import dev.shardleaf.cli.output.RecordFormat;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. Picocli puts the option's name before each refusal. */
public final class Converters {
    private Converters() {}

    static final class ToBytes implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return parse(text, Sizes::parse);
        }
    }

    static final class ToMemory implements ITypeConverter<Long> {
        private static final long MIN_BYTES = 1 << 20;

        @Override
        public Long convert(String text) {
            long bytes = parse(text, Sizes::parse);
            if (bytes < MIN_BYTES) {
                throw new TypeConversionException("%s is too little. Give at least %s, with a unit as in 512m or 4g."
                        .formatted(Sizes.format(bytes), Sizes.format(MIN_BYTES)));
            }
            return bytes;
        }
    }

    public static final class ToValueSize implements ITypeConverter<ValueSize> {
        @Override
        public ValueSize convert(String text) {
            return parse(text, ValueSize::parse);
        }
    }

    public static final class ToStrategy implements ITypeConverter<Strategy> {
        @Override
        public Strategy convert(String text) {
            return choose(text, Strategy.values());
        }
    }

    public static final class ToIndex implements ITypeConverter<IndexKind> {
        @Override
        public IndexKind convert(String text) {
            return choose(text, IndexKind.values());
        }
    }

    public static final class ToOnDuplicate implements ITypeConverter<OnDuplicate> {
        @Override
        public OnDuplicate convert(String text) {
            return choose(text, OnDuplicate.values());
        }
    }

    public static final class ToFormat implements ITypeConverter<Format> {
        @Override
        public Format convert(String text) {
            return choose(text, Format.values());
        }
    }

    public static final class ToRecordFormat implements ITypeConverter<RecordFormat> {
        @Override
        public RecordFormat convert(String text) {
            return choose(text, RecordFormat.values());
        }
    }

    public static final class ToEncoding implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String text) {
            try {
                return Charset.forName(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(
                        Text.quote(text) + " is not an encoding. Give one such as utf-8, utf-16le or windows-1252.");
            }
        }
    }

    public static final class ToDelimiter implements ITypeConverter<Character> {
        @Override
        public Character convert(String text) {
            if (text.equals("tab") || text.equals("\\t")) {
                return '\t';
            }
            if (!text.matches("[\\x01-\\x7F&&[^\"\\r\\n]]")) {
                throw new TypeConversionException(Text.quote(text)
                        + " cannot separate fields. Give one character of ASCII other than a quote, or tab.");
            }
            return text.charAt(0);
        }
    }

    private static <E extends Enum<E>> E choose(String text, E[] choices) {
        List<String> names = Stream.of(choices)
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toList();
        int chosen = names.indexOf(text.toLowerCase(Locale.ROOT));
        if (chosen < 0) {
            throw new TypeConversionException(
                    Text.quote(text) + " is not one of the choices. Give " + String.join(" or ", names) + ".");
        }
        return choices[chosen];
    }

    private static <T> T parse(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
