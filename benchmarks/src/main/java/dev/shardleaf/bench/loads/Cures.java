package dev.shardleaf.bench.loads;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Which of the tree's cures a JVM runs with. The switches are internal, and read once at start. */
enum Cures {
    NONE("Even splits", "noTrends", "noPacking"),
    CUTS("Cuts beside runs", "noPacking"),
    ALL("Cuts and packing");

    final String label;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> switches;

    Cures(String label, String... switches) {
        this.label = label;
        this.switches = List.of(switches);
    }

    Fork fork(int rows) throws IOException {
        List<String> flags = new ArrayList<>(Setting.jvmFlags("256m"));
        switches.forEach(name -> flags.add("-Dshardleaf.internal." + name + "=true"));
        return new Fork(label, flags, LoadRun.class, rows);
    }
}
