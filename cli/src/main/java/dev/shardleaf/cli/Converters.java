package dev.shardleaf.cli;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.ValueSize;
import dev.shardleaf.cli.node.NodeSettings.Strategy;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. Picocli puts the option's name before each refusal. */
final class Converters {
    private Converters() {}

    static final class ToBytes implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return parse(text, Sizes::parse);
        }
    }

    static final class ToValueSize implements ITypeConverter<ValueSize> {
        @Override
        public ValueSize convert(String text) {
            return parse(text, ValueSize::parse);
        }
    }

    static final class ToStrategy implements ITypeConverter<Strategy> {
        @Override
        public Strategy convert(String text) {
            for (Strategy strategy : Strategy.values()) {
                if (strategy.toString().equalsIgnoreCase(text)) {
                    return strategy;
                }
            }
            throw new TypeConversionException(Text.quote(text) + " is not a strategy. Give batch or single.");
        }
    }

    static final class ToDelimiter implements ITypeConverter<Character> {
        @Override
        public Character convert(String text) {
            if (text.equals("tab") || text.equals("\\t")) {
                return '\t';
            }
            if (!text.matches("[^\"\\r\\n]") || text.length() > 1) {
                throw new TypeConversionException(
                        Text.quote(text) + " cannot separate fields. Give one character other than a quote, or tab.");
            }
            return text.charAt(0);
        }
    }

    private static <T> T parse(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
