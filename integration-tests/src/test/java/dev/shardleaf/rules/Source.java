package dev.shardleaf.rules;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A file of the product's code, with the packages that it names in its imports or in full. */
record Source(String module, Path file, String packageName, String code, Set<String> uses) {
    static final Path ROOT = Path.of("..");

    private static final Pattern COMMENT_OR_LITERAL = Pattern.compile(
            "(?s)/\\*.*?\\*/|//[^\n]*|\"\"\".*?\"\"\"|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)++'");
    private static final Pattern PACKAGE_OF_A_TYPE =
            Pattern.compile("(?<![\\w.])[a-z][a-z0-9]*+(?:\\.[a-z][a-z0-9]*+)++(?=\\.[A-Z])");
    private static final Pattern PACKAGE_LINE = Pattern.compile("(?m)^package (.*);");

    /** The files of every module but those that are not installed. */
    static final List<Source> ALL = readAll();

    /** The packages that the root POM calls the API. */
    static final Set<String> API = Set.of(inRootPom("api.packages").get(0).split(",", -1));

    static Source of(String module, Path file, String text) {
        String code = COMMENT_OR_LITERAL.matcher(text).replaceAll("");
        Matcher packageLine = PACKAGE_LINE.matcher(code);
        Set<String> uses = PACKAGE_OF_A_TYPE
                .matcher(code)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(TreeSet::new));
        return new Source(module, file, packageLine.find() ? packageLine.group(1) : "", code, uses);
    }

    String name() {
        return file.getFileName().toString().replace(".java", "");
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Source> readAll() {
        List<Source> sources = new ArrayList<>();
        for (String module : inRootPom("module")) {
            Path directory = ROOT.resolve(module).resolve("src/main/java");
            if (Files.isDirectory(directory)
                    && !read(ROOT.resolve(module).resolve("pom.xml")).contains("<maven.install.skip>")) {
                try (Stream<Path> files = Files.walk(directory)) {
                    files.filter(file -> file.toString().endsWith(".java"))
                            .forEach(file -> sources.add(of(module, file, read(file))));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return sources;
    }

    private static List<String> inRootPom(String element) {
        return Pattern.compile("<" + element + ">(.*)</")
                .matcher(read(ROOT.resolve("pom.xml")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
