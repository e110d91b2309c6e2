package dev.shardleaf.jcache;

import dev.shardleaf.Codec;
import dev.shardleaf.Durability;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The settings of a manager and its caches. All of them are checked when it opens, also those of caches that come later. */
final class ManagerSettings {
    private static final long DEFAULT_MAX_MEMORY = 256 << 20;
    private static final Pattern OF_A_CACHE =
            Pattern.compile("(?:default|cache\\.(.+))\\.(?:max-memory|evict|time-to-live|expire-after-access)");

    /** Hibernate notes here when each table last changed. Without that entry it would take stale query results for fresh. */
    private static final Pattern HIBERNATE_TIMESTAMPS = Pattern.compile(
            ".*(default-update-timestamps-region|org\\.hibernate\\.cache\\.spi\\.(UpdateTimestampsCache|TimestampsRegion))");

    private final Map<String, SettingValue> values;
    private final Map<Class<?>, Codec<?>> codecs = new HashMap<>();
    private final long maxMemory;
    private final @Nullable Path directory;
    private final Durability durability;
    private final CacheSettings defaults;

    ManagerSettings(Map<String, SettingValue> values, ClassLoader loader) {
        this.values = values;
        maxMemory = find("max-memory").map(value -> value.asBytes(4)).orElse(DEFAULT_MAX_MEMORY);
        directory = find("directory").map(SettingValue::asPath).orElse(null);
        durability = find("durability")
                .map(value -> value.asOneOf(List.of(Durability.values())))
                .orElse(Durability.WRITTEN);
        defaults = override(new CacheSettings(maxMemory / 2, true, null, null), "default.");
        values.forEach((key, value) -> {
            Matcher ofACache = OF_A_CACHE.matcher(key);
            if (ofACache.matches()) {
                Optional.ofNullable(ofACache.group(1)).ifPresent(this::of);
            } else if (key.startsWith("codec.")) {
                addCodec(key.substring("codec.".length()), value, loader);
            } else if (key.equals("durability") && directory == null) {
                throw value.refusal("needs a directory. Set one, or leave this out");
            } else if (!Set.of("max-memory", "directory", "durability").contains(key)) {
                throw value.refusal(
                        "has an unknown key. Use max-memory, directory, durability or codec.CLASS; or, after default. or"
                                + " cache.NAME., one of max-memory, evict, time-to-live and expire-after-access");
            }
        });
    }

    long maxMemory() {
        return maxMemory;
    }

    @Nullable
    Path directory() {
        return directory;
    }

    Durability durability() {
        return durability;
    }

    Map<Class<?>, Codec<?>> codecs() {
        return codecs;
    }

    CacheSettings of(String cache) {
        boolean mustKeepAll = HIBERNATE_TIMESTAMPS.matcher(cache).matches();
        return override(
                mustKeepAll ? new CacheSettings(maxMemory / 2, false, null, null) : defaults, "cache." + cache + ".");
    }

    /** Either time takes the place of both that were inherited. */
    private CacheSettings override(CacheSettings inherited, String prefix) {
        Optional<SettingValue> bound = find(prefix + "max-memory");
        long bytes = bound.map(value -> value.asBytes(1)).orElse(inherited.maxMemory());
        if (bytes > maxMemory) {
            throw bound.orElseThrow()
                    .refusal("is more than all caches may take together, %dMB. Raise max-memory"
                            .formatted(maxMemory >> 20));
        }
        boolean evicts = find(prefix + "evict").map(SettingValue::asBoolean).orElse(inherited.evicts());
        Optional<SettingValue> life = find(prefix + "time-to-live");
        Optional<SettingValue> idle = find(prefix + "expire-after-access");
        if (life.isEmpty() && idle.isEmpty()) {
            return new CacheSettings(bytes, evicts, inherited.timeToLive(), inherited.expireAfterAccess());
        }
        var settings = new CacheSettings(
                bytes,
                evicts,
                life.map(SettingValue::asTime).orElse(null),
                idle.map(SettingValue::asTime).orElse(null));
        if (settings.timeToLive() != null && settings.expireAfterAccess() != null) {
            throw idle.orElseThrow()
                    .refusal("comes with a time-to-live, and an entry has only one deadline. Keep one of the two");
        }
        return settings;
    }

    private void addCodec(String type, SettingValue codec, ClassLoader loader) {
        try {
            codecs.put(
                    Class.forName(type, false, loader),
                    Class.forName(codec.text(), false, loader)
                            .asSubclass(Codec.class)
                            .getConstructor()
                            .newInstance());
        } catch (ReflectiveOperationException | ClassCastException e) {
            CacheException refusal = codec.refusal("gives no codec: " + e
                    + ". Name a class, and a public dev.shardleaf.Codec of it whose public constructor takes nothing");
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    private Optional<SettingValue> find(String key) {
        return Optional.ofNullable(values.get(key));
    }
}
