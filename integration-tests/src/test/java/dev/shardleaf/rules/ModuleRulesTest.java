package dev.shardleaf.rules;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who may use what. It reads the sources, so it also covers the modules that have no descriptor. */
class ModuleRulesTest {
    private static final Map<String, Set<String>> MODULES_BELOW = Map.ofEntries(
            entry("core", Set.of()),
            entry("freelist", Set.of("core")),
            entry("btree", Set.of("core")),
            entry("hashindex", Set.of("core", "freelist")),
            entry("durability", Set.of("core")),
            entry("store", Set.of("core", "freelist", "btree", "hashindex", "durability")),
            entry("rebalance", Set.of("core", "store")),
            entry("cli", Set.of("core", "store", "rebalance")),
            entry("adapters/infinispan", Set.of("store")),
            entry("adapters/jcache", Set.of("store")),
            entry("adapters/kafka-streams", Set.of("store")),
            entry("adapters/micrometer", Set.of("store")));

    private static final String TRANSFER_PACKAGE = "dev.shardleaf.internal.transfer";
    private static final String LINEAGE_PACKAGE = "dev.shardleaf.internal.lineage";

    /** For a package and those below it, the files that may use it. Of the rest, only {@code java} is allowed. */
    private static final Map<String, String> LIBRARIES = Map.ofEntries(
            entry("org.jspecify", ".*"),
            // The other packages of these two need a JVM flag, or print a warning about Unsafe.
            entry("org.agrona.collections", ".*"),
            entry("org.jctools.queues.atomic", ".*"),
            entry("sun.misc", "core/UnsafeMemory"),
            entry("java.lang.foreign", "core/SegmentMemory"),
            entry("org.slf4j", "core/Alerts"),
            entry("java.util.logging", "cli/.*"),
            entry("java.lang.management", "store/(Store|Jmx)|cli/.*|adapters/jcache/CacheBean"),
            entry("com.sun.management", "store/Store|cli/.*"),
            entry("javax.management", "store/(Jmx|FiguresBean)|adapters/jcache/CacheBean"),
            entry("javax.cache", "adapters/jcache/.*"),
            entry("org.springframework", "adapters/jcache/ShardleafAutoConfiguration"),
            entry("javax.crypto", "rebalance/Token"),
            entry("javax.net.ssl", "(rebalance|cli)/.*"),
            entry("io.netty", "rebalance/(Netty.*|ReadBuffer)|cli/Credentials"),
            entry("com.fasterxml.jackson.core", "cli/.*"),
            entry("de.siegmar.fastcsv", "cli/.*"),
            entry("org.infinispan", "adapters/infinispan/.*"),
            entry("io.reactivex", "adapters/infinispan/.*"),
            entry("org.reactivestreams", "adapters/infinispan/.*"),
            entry("org.apache.kafka", "adapters/kafka-streams/.*"),
            entry("io.micrometer", "adapters/micrometer/.*"));

    private static final Map<String, String> MODULE_OF_PACKAGE = Source.ALL.stream()
            .filter(source -> !source.packageName().isEmpty())
            .collect(Collectors.toMap(Source::packageName, Source::module, (first, second) -> {
                assertThat(second).as("the module of a package of " + first).isEqualTo(first);
                return first;
            }));

    @Test
    void modulesUseOnlyThoseBelowThemAndTheirOwnLibraries() {
        assertThat(Set.copyOf(MODULE_OF_PACKAGE.values())).isEqualTo(MODULES_BELOW.keySet());
        assertThat(Source.ALL.stream().flatMap(ModuleRulesTest::forbiddenUses)).isEmpty();
    }

    @Test
    void forbiddenUsesAreNoticed() {
        String code = """
                import dev.shardleaf.Store;
                import dev.shardleaf.internal.LocalStore; // import org.slf4j.Logger;
                import static dev.shardleaf.rebalance.Transfer.builder;
                class A { java.util.List<io.netty.buffer.ByteBuf> a = of('"', "sun.misc.Unsafe"); }
                """;
        assertThat(forbiddenUses(Source.of("adapters/micrometer", Path.of("A.java"), code)))
                .containsExactly(
                        "A.java uses dev.shardleaf.internal",
                        "A.java uses dev.shardleaf.rebalance",
                        "A.java uses io.netty.buffer");
    }

    /** The compiler holds {@code rebalance} to the exports, also for a type that it reaches without naming it. */
    @Test
    void rebalanceSeesTwoInternalPackagesOfTheStore() {
        String descriptor = Source.read(Source.ROOT.resolve("store/src/main/java/module-info.java"));
        assertThat(Pattern.compile("exports\\s+([\\w.]+)")
                        .matcher(descriptor)
                        .results()
                        .map(match -> match.group(1)))
                .containsExactlyInAnyOrder("dev.shardleaf", TRANSFER_PACKAGE, LINEAGE_PACKAGE);
        assertThat(Source.ALL.stream()
                        .filter(source -> source.module().equals("rebalance"))
                        .flatMap(source -> source.uses().stream())
                        .filter(used -> "store".equals(MODULE_OF_PACKAGE.get(used)) && !Source.API.contains(used)))
                .containsOnly(TRANSFER_PACKAGE, LINEAGE_PACKAGE);
    }

    /** A search for a class, or a name in a document, should lead to one file. Nested classes do not count. */
    @Test
    void noTwoClassesShareASimpleName() {
        Map<String, List<String>> packagesByName = Source.ALL.stream()
                .filter(source -> !source.name().endsWith("-info"))
                .collect(Collectors.groupingBy(
                        Source::name, Collectors.mapping(Source::packageName, Collectors.toList())));
        assertThat(packagesByName.entrySet().stream()
                        .filter(name -> name.getValue().size() > 1))
                .isEmpty();
    }

    @Test
    void onlyTheFlagFreePartsOfAgronaAndJcToolsAreAllowed() {
        String code = """
                import org.agrona.BufferUtil;
                import org.agrona.collections.LongHashSet;
                import org.agrona.concurrent.UnsafeBuffer;
                import org.jctools.maps.NonBlockingHashMapLong;
                import org.jctools.queues.MpscArrayQueue;
                import org.jctools.queues.atomic.MpscAtomicArrayQueue;
                """;
        assertThat(forbiddenUses(Source.of("store", Path.of("A.java"), code)))
                .containsExactly(
                        "A.java uses org.agrona",
                        "A.java uses org.agrona.concurrent",
                        "A.java uses org.jctools.maps",
                        "A.java uses org.jctools.queues");
    }

    /** An API package and the packages that implement it must know each other, so uses of the API do not count. */
    @Test
    void packagesFormNoCycle() {
        Map<String, Set<String>> uses = new HashMap<>();
        for (Source source : Source.ALL) {
            source.uses().stream()
                    .filter(used -> !Source.API.contains(used) && !used.equals(source.packageName()))
                    .forEach(uses.computeIfAbsent(source.packageName(), unused -> new HashSet<>())::add);
        }
        assertThat(uses.keySet().stream().filter(start -> reachable(start, uses).contains(start)))
                .isEmpty();
    }

    /** Virtual threads come by the hundred thousand, and a pooled thread would keep our class loader. The one exception is a few longs. */
    @Test
    void nothingIsKeptPerThreadButWriteMarks() {
        assertThat(Source.ALL)
                .filteredOn(source ->
                        Pattern.compile("ThreadLocal\\b").matcher(source.code()).find())
                .extracting(Source::file)
                .singleElement()
                .asString()
                .endsWith("WriteMarks.java");
    }

    private static Stream<String> forbiddenUses(Source source) {
        return source.uses().stream()
                .filter(used -> !mayUse(source, used))
                .map(used -> source.file() + " uses " + used);
    }

    private static boolean mayUse(Source source, String used) {
        String owner = MODULE_OF_PACKAGE.get(used);
        if (owner != null) {
            boolean visible = Source.API.contains(used) || !source.module().startsWith("adapters/");
            return owner.equals(source.module())
                    || (visible && MODULES_BELOW.get(source.module()).contains(owner));
        }
        return LIBRARIES.entrySet().stream()
                .filter(library -> (used + ".").startsWith(library.getKey() + "."))
                .findAny()
                .map(library -> (source.module() + "/" + source.name()).matches(library.getValue()))
                .orElse(used.startsWith("java."));
    }

    private static Set<String> reachable(String start, Map<String, Set<String>> uses) {
        Set<String> seen = new HashSet<>();
        for (Deque<String> next = new ArrayDeque<>(List.of(start)); !next.isEmpty(); ) {
            for (String used : uses.getOrDefault(next.pop(), Set.of())) {
                if (seen.add(used)) {
                    next.push(used);
                }
            }
        }
        return seen;
    }
}
