package dev.shardleaf.bench.harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What all contenders of a run have in common: the machine, the JDK and the huge page switch. */
public final class Setting {
    private static final String HUGE_MALLOC = "glibc.malloc.hugetlb=1";

    private Setting() {}

    /** Returns the sentences that go above a suite's tables. */
    public static String describe() {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "JDK %s on %s, %d cores (%s), %d GiB. Huge pages: %s; the kernel's mode is %s.\n"
                        .formatted(
                                System.getProperty("java.version"),
                                system.getName(),
                                system.getAvailableProcessors(),
                                find("/proc/cpuinfo", "model name\\s*: (.*)"),
                                Math.round(system.getTotalMemorySize() / (double) (1 << 30)),
                                hugePages() ? "on for every contender (`" + HUGE_MALLOC + "`, and the heap)" : "off",
                                find("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)]"))
                + "Figures are medians, with the lowest and highest sample in brackets.\n";
    }

    /** Returns the flags for a JVM with a fixed heap of this size, like {@code 1g}, tuned for throughput. */
    public static List<String> jvmFlags(String heap) {
        var flags = new ArrayList<>(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch"));
        if (hugePages()) {
            // The tunable covers only malloc. Without this flag, a contender that lives on the heap would miss out.
            flags.add("-XX:+UseTransparentHugePages");
        }
        return flags;
    }

    private static boolean hugePages() {
        return System.getProperty("os.name").equals("Linux")
                && System.getenv().getOrDefault("GLIBC_TUNABLES", "").contains(HUGE_MALLOC);
    }

    private static String find(String file, String pattern) {
        try {
            Matcher matcher = Pattern.compile(pattern).matcher(Files.readString(Path.of(file)));
            return matcher.find() ? matcher.group(1) : "unknown";
        } catch (IOException notLinux) {
            return "unknown";
        }
    }
}
