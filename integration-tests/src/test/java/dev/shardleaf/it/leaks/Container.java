package dev.shardleaf.it.leaks;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Runs {@link Cycle} as an application server would: in a class loader of its own, on a thread that outlives it. It
 * fails if the cycles, or the application as a whole, leave anything behind.
 */
final class Container {
    private static final int CYCLES = 200;

    /** What netty and the JDK may keep for reuse. A store that is not freed keeps 1 MiB, in each cycle. */
    private static final long NATIVE_SLACK_KIB = 2048;

    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private Container() {}

    public static void main(String[] args) throws Exception {
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
        WeakReference<ClassLoader> loader = deploy(Path.of(args[0]));

        displaceCachedRecord();
        await("the class loader is collected", () -> loader.get() == null);
        await(
                "the application's threads end",
                () -> threadsBefore.containsAll(Thread.getAllStackTraces().keySet()));
    }

    private static WeakReference<ClassLoader> deploy(Path directory) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            @SuppressWarnings("unchecked")
            Consumer<Path> cycle = (Consumer<Path>)
                    loader.loadClass(Cycle.class.getName()).getConstructor().newInstance();
            runCycles(cycle, directory);
            return new WeakReference<>(loader);
        } finally {
            Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
        }
    }

    private static void runCycles(Consumer<Path> cycle, Path directory) throws Exception {
        cycle.accept(directory); // The first loads classes, and so opens jars.
        long kibibytes = nativeKibibytes();
        long descriptors = descriptors();
        int threads = Thread.getAllStackTraces().size();
        for (int i = 0; i < CYCLES; i++) {
            cycle.accept(directory);
        }
        // Before any forced collection, which would close what was only forgotten.
        check("descriptors are closed", descriptors() <= descriptors);
        check(
                "beans are gone",
                ManagementFactory.getPlatformMBeanServer()
                        .queryNames(new ObjectName("dev.shardleaf:*"), null)
                        .isEmpty());
        await("threads end", () -> Thread.getAllStackTraces().size() <= threads);
        await("native memory is freed", () -> nativeKibibytes() <= kibibytes + NATIVE_SLACK_KIB);
    }

    /** JDK 17 keeps the last record class whose {@code equals}, {@code hashCode} or {@code toString} it has linked. */
    private static void displaceCachedRecord() {
        record Other(Thread part) {}
        Other other = new Other(Thread.currentThread());
        check(other.toString(), new HashSet<>(List.of(other)).contains(new Other(other.part())));
    }

    private static long descriptors() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
    }

    /** The JVM counts both of our back ends, and direct buffers, as "Other". */
    private static long nativeKibibytes() throws JMException {
        Object summary = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmNativeMemory",
                        new Object[] {new String[] {"summary"}},
                        new String[] {String[].class.getName()});
        check("native memory is tracked", summary.toString().contains("Total: reserved="));
        Matcher other = Pattern.compile("Other \\(reserved=(\\d+)KB").matcher(summary.toString());
        return other.find() ? Long.parseLong(other.group(1)) : 0;
    }

    private static void await(String what, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            check(what, System.nanoTime() - start < PATIENCE_NANOS);
            System.gc();
            Thread.sleep(100);
        }
    }

    private static void check(String what, boolean holds) {
        if (!holds) {
            throw new AssertionError("Expected that " + what + ". Threads: "
                    + Thread.getAllStackTraces().keySet());
        }
    }
}
