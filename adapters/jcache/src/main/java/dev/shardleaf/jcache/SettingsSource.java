package dev.shardleaf.jcache;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Finds a manager's settings: those of a file, and over them those of its properties. */
final class SettingsSource {
    private static final String PREFIX = "shardleaf.";
    private static final String DEFAULT_RESOURCE = "shardleaf.properties";
    private static final Set<String> FILE_SCHEMES = Set.of("file", "jar", "nested", "vfs", "resource");

    private SettingsSource() {}

    /** Returns the settings by their keys, which have lost the prefix. */
    static Map<String, SettingValue> read(URI uri, ClassLoader loader, Properties overrides) {
        Map<String, SettingValue> settings = new TreeMap<>();
        try {
            URL file = locate(uri, loader);
            if (file != null) {
                Properties properties = load(file);
                properties
                        .stringPropertyNames()
                        .forEach(key -> add(settings, key, properties.getProperty(key), file.toString()));
            }
        } catch (CharacterCodingException e) {
            throw new CacheException(
                    "The cache settings of " + uri + " are not in UTF-8. Save the file in that encoding.", e);
        } catch (IOException | IllegalArgumentException e) {
            throw new CacheException(
                    "The cache settings of %s cannot be read: %s. Name a properties file.".formatted(uri, e), e);
        }
        Map<Object, Object> all = new HashMap<>(overrides); // With the values that are no strings.
        overrides.stringPropertyNames().forEach(key -> all.put(key, overrides.getProperty(key)));
        all.forEach((key, value) -> {
            if (key.toString().startsWith(PREFIX)) {
                add(settings, key.toString(), value.toString(), "the manager's properties");
            }
        });
        return settings;
    }

    /** A URI that does not name a file only tells managers apart. */
    private static @Nullable URL locate(URI uri, ClassLoader loader) throws IOException {
        String scheme = Objects.requireNonNullElse(uri.getScheme(), "");
        String path = uri.getSchemeSpecificPart();
        boolean isBareFile = scheme.isEmpty() && path.endsWith(".properties");
        if (FILE_SCHEMES.contains(scheme)) {
            return uri.toURL();
        } else if (isBareFile && Files.exists(Path.of(path))) {
            return Path.of(path).toUri().toURL();
        } else if (isBareFile || scheme.equals("classpath")) {
            URL resource = loader.getResource(path.replaceFirst("^/+", ""));
            if (resource == null) {
                throw new FileNotFoundException(path + " is not on the class path");
            }
            return resource;
        } else if (path.endsWith(".properties")) {
            throw new IOException("only files and resources are read");
        }
        return loader.getResource(DEFAULT_RESOURCE);
    }

    private static Properties load(URL file) throws IOException {
        URLConnection connection = file.openConnection();
        connection.setUseCaches(false); // A cached jar would stay open.
        try (InputStream in = connection.getInputStream()) {
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(in.readAllBytes()))
                    .toString();
            var properties = new Properties();
            properties.load(new StringReader(text.replaceFirst("^\\uFEFF", "")));
            return properties;
        }
    }

    private static void add(Map<String, SettingValue> settings, String key, String value, String origin) {
        settings.put(
                key.startsWith(PREFIX) ? key.substring(PREFIX.length()) : key,
                new SettingValue(key, value.strip(), origin));
    }
}
