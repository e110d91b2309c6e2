package dev.shardleaf.bench.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reaches the peers' adapters by name, because only the {@code peers} profile compiles them. */
public final class Peers {
    private static final List<String> IGNITE_OPENS = List.of(
            "java.base/jdk.internal.access",
            "java.base/jdk.internal.misc",
            "java.base/sun.nio.ch",
            "java.base/sun.util.calendar",
            "java.base/sun.reflect.generics.reflectiveObjects",
            "java.base/java.io",
            "java.base/java.lang",
            "java.base/java.lang.invoke",
            "java.base/java.math",
            "java.base/java.net",
            "java.base/java.nio",
            "java.base/java.text",
            "java.base/java.time",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.base/java.util.concurrent.atomic",
            "java.base/java.util.concurrent.locks",
            "java.management/com.sun.jmx.mbeanserver",
            "java.management/sun.management",
            "java.sql/java.sql",
            "jdk.internal.jvmstat/sun.jvmstat.monitor",
            "jdk.management/com.sun.management.internal");

    private static final List<String> CHRONICLE_OPENS = List.of(
            "java.base/java.io",
            "java.base/java.lang",
            "java.base/java.lang.reflect",
            "java.base/java.util",
            "java.base/jdk.internal.misc",
            "java.base/jdk.internal.ref",
            "java.base/sun.nio.ch",
            "jdk.compiler/com.sun.tools.javac",
            "jdk.compiler/com.sun.tools.javac.file",
            "jdk.unsupported/sun.misc");

    private Peers() {}

    /** Creates the adapter of this name, which keeps any files in the directory. */
    public static <T> T open(String adapter, Class<T> type, Path directory) throws ReflectiveOperationException {
        return load(adapter, type).getConstructor(Path.class).newInstance(directory);
    }

    /** Creates the adapter of a peer that must know its number of entries in advance. */
    public static <T> T openSized(String adapter, Class<T> type, int entries) throws ReflectiveOperationException {
        return load(adapter, type).getConstructor(int.class).newInstance(entries);
    }

    public static List<String> chronicleFlags() {
        List<String> flags = flagsOpening(CHRONICLE_OPENS);
        flags.addAll(List.of("-Dchronicle.analytics.disable=true", "-Dchronicle.announcer.disable=true"));
        flags.add("-Djvm.resource.tracing=false");
        return flags;
    }

    public static List<String> igniteFlags() {
        List<String> flags = flagsOpening(IGNITE_OPENS);
        flags.addAll(
                List.of("-DIGNITE_UPDATE_NOTIFIER=false", "-Djava.net.preferIPv4Stack=true", "-DIGNITE_NO_ASCII=true"));
        flags.add("-Djmh.shutdownTimeout=1"); // JMH would wait half a minute for the node's threads.
        return flags;
    }

    public static List<String> lmdbFlags() {
        return flagsOpening(List.of("java.base/java.nio", "java.base/sun.nio.ch"));
    }

    public static <T> Class<? extends T> load(String adapter, Class<T> type) throws ClassNotFoundException {
        return Class.forName("dev.shardleaf.bench.peers." + adapter).asSubclass(type);
    }

    private static List<String> flagsOpening(List<String> packages) {
        var flags = new ArrayList<>(Setting.jvmFlags("1g"));
        packages.forEach(name -> flags.add("--add-opens=" + name + "=ALL-UNNAMED"));
        return flags;
    }
}
