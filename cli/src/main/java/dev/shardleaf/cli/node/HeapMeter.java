package dev.shardleaf.cli.node;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Counts the heap that all of this JVM's threads allocate. */
final class HeapMeter {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private long startBytes;

    void start() {
        startBytes = totalBytes();
    }

    long bytesSinceStart() {
        return totalBytes() - startBytes;
    }

    private long totalBytes() {
        try {
            // This counts threads that have ended too, but came only with JDK 17.0.9.
            return (long)
                    ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes").invoke(threads);
        } catch (ReflectiveOperationException e) {
            return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                    .filter(bytes -> bytes > 0)
                    .sum();
        }
    }
}
