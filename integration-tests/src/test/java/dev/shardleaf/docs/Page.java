package dev.shardleaf.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The examples of a Markdown page, as one program. Its {@code java} blocks are statements, which run in order and share
 * their variables; they may start with imports. A {@code text} block that is the next block in the same section shows
 * what the example before it prints.
 */
record Page(List<Example> examples) {
    /** The program prints this after each example. */
    static final String END_OF_EXAMPLE = "<end of example>";

    private static final Pattern BLOCK_OR_HEADING = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$|^#");
    private static final List<String> PACKAGES = List.of(
            "dev.shardleaf",
            "dev.shardleaf.btree",
            "dev.shardleaf.core",
            "dev.shardleaf.freelist",
            "dev.shardleaf.hashindex",
            "dev.shardleaf.rebalance",
            "java.net",
            "java.nio",
            "java.nio.charset",
            "java.nio.file",
            "java.time",
            "java.util",
            "java.util.concurrent",
            "java.util.function",
            "java.util.stream");

    record Example(String code, Optional<String> shownOutput) {}

    static Page parse(String markdown) {
        List<Example> examples = new ArrayList<>();
        boolean afterExample = false;
        for (Matcher block = BLOCK_OR_HEADING.matcher(markdown.replace("\r\n", "\n")); block.find(); ) {
            String language = String.valueOf(block.group(1));
            if (language.equals("java")) {
                examples.add(new Example(block.group(2), Optional.empty()));
            } else if (language.equals("text") && afterExample) {
                Example last = examples.remove(examples.size() - 1);
                examples.add(new Example(last.code, Optional.of(block.group(2))));
            }
            afterExample = language.equals("java");
        }
        return new Page(examples);
    }

    String toProgram() {
        List<String> lines = examples.stream()
                .flatMap(example -> (example.code + "System.out.print(\"" + END_OF_EXAMPLE + "\");").lines())
                .toList();
        String imports = Stream.concat(
                        PACKAGES.stream().map(name -> "import " + name + ".*;"),
                        lines.stream().filter(Page::isImport))
                .collect(Collectors.joining("\n"));
        String statements = lines.stream().filter(line -> !isImport(line)).collect(Collectors.joining("\n"));
        return imports + "\nclass Examples { public static void main(String[] args) throws Exception {\n" + statements
                + "\n}}";
    }

    private static boolean isImport(String line) {
        return line.startsWith("import ");
    }
}
