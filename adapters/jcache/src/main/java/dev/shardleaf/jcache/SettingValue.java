package dev.shardleaf.jcache;

import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** One setting as it was written, and where. It reads itself as a size, a time or a choice. */
record SettingValue(String key, String text, String origin) {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,15}(?:\\.\\d+)?) *(?:([kmgt])i?)?b?");
    private static final Pattern TIME = Pattern.compile("(\\d{1,12}) *(ms|s|m|h|d)");
    private static final Map<String, ChronoUnit> TIME_UNITS = Map.of(
            "ms",
            ChronoUnit.MILLIS,
            "s",
            ChronoUnit.SECONDS,
            "m",
            ChronoUnit.MINUTES,
            "h",
            ChronoUnit.HOURS,
            "d",
            ChronoUnit.DAYS);

    long asBytes(int leastMebibytes) {
        Matcher size = SIZE.matcher(lowerCase());
        if (!size.matches()) {
            throw refusal("is no size. Write one like 64MB or 2GB");
        }
        int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
        long bytes = (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
        if (bytes < (long) leastMebibytes << 20) {
            throw refusal("is too small. Give at least " + leastMebibytes + "MB");
        }
        return bytes;
    }

    /** Returns null for {@code none}. */
    @Nullable
    Duration asTime() {
        if (lowerCase().equals("none")) {
            return null;
        }
        Matcher time = TIME.matcher(lowerCase());
        Duration duration;
        try {
            duration = time.matches()
                    ? Duration.of(Long.parseLong(time.group(1)), TIME_UNITS.get(time.group(2)))
                    : Duration.parse(text);
        } catch (DateTimeException e) {
            throw refusal("is no time. Write one like 500ms, 30s, 10m, 2h, 7d or PT10M, or none");
        }
        if (duration.isZero() || duration.isNegative()) {
            throw refusal("would expire every entry at once. Give a longer time, or none");
        }
        return duration;
    }

    boolean asBoolean() {
        return asOneOf(List.of(true, false));
    }

    <T> T asOneOf(List<T> choices) {
        return choices.stream()
                .filter(choice -> choice.toString().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(
                        () -> refusal("is none of " + choices.toString().toLowerCase(Locale.ROOT) + ". Choose one"));
    }

    Path asPath() {
        if (text.isEmpty() || text.chars().anyMatch(Character::isISOControl)) {
            throw refusal("is no path. Name a directory, with / between its parts, or leave the setting out");
        }
        return Path.of(text);
    }

    CacheException refusal(String causeAndCure) {
        return new CacheException("In %s, '%s=%s' %s.".formatted(origin, key, text, causeAndCure));
    }

    private String lowerCase() {
        return text.toLowerCase(Locale.ROOT);
    }
}
