package dev.shardleaf.bench.ycsb;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** YCSB's core workloads, in the order in which they run: those that insert come last. */
public enum CoreMix {
    A("zipfian", Map.of("read", "0.5", "update", "0.5")),
    B("zipfian", Map.of("read", "0.95", "update", "0.05")),
    C("zipfian", Map.of("read", "1")),
    F("zipfian", Map.of("read", "0.5", "readmodifywrite", "0.5")),
    D("latest", Map.of("read", "0.95", "insert", "0.05")),
    E("zipfian", Map.of("scan", "0.95", "insert", "0.05"));

    private final String distribution;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of makes it so.
    private final Map<String, String> shares;

    CoreMix(String distribution, Map<String, String> shares) {
        this.distribution = distribution;
        this.shares = shares;
    }

    /** Returns the settings of YCSB's {@code CoreWorkload}. */
    public Map<String, String> properties() {
        var properties = new HashMap<>(Map.of("requestdistribution", distribution, "maxscanlength", "100"));
        for (String operation : List.of("read", "update", "insert", "scan", "readmodifywrite")) {
            properties.put(operation + "proportion", shares.getOrDefault(operation, "0"));
        }
        return properties;
    }

    /** A scan reads 50 records on average, so E does a tenth of the others' operations. */
    public int operations(int ofOthers) {
        return this == E ? ofOthers / 10 : ofOthers;
    }

    public String overall() {
        return name();
    }

    public String inStore() {
        return name() + ", store";
    }
}
