/**
 * What the benchmark suites share: options, generated data, fresh JVMs, statistics and tables. This package knows no
 * contender, that is, none of the stores that a suite compares. A peer is a contender other than Shardleaf. Each suite
 * describes its method in its own package, and the rules here hold unless it says otherwise.
 *
 * <h2>What must be installed</h2>
 *
 * <p>{@code ./shardleaf-bench} needs Maven and JDK 17.0.9 or later. It looks for JDKs in {@code JAVA_HOME},
 * {@code /usr/lib/jvm}, the macOS directory of JDKs and SDKMAN's directory. Its first build downloads the peers, in the
 * versions that {@code benchmarks/pom.xml} names. They belong to the Maven profile {@code peers}, which the default
 * build leaves out; {@code mvn verify -Ppeers} runs the linters on their adapters. Figures for resident memory and for
 * bytes written need Linux.
 *
 * <h2>Rules of measurement</h2>
 *
 * <ul>
 *   <li>Contenders run one at a time, in alternation, and each run has a fresh JVM. They all get the same warm-up.
 *   <li>A ratio compares two medians from the same run. The median of two samples is their mean.
 *   <li>Keys are random 8-byte numbers, and the values that are read are checked in every byte ({@link Values}).
 *   <li>A JVM that is timed has the parallel collector and a fixed, pre-touched heap of 1 GiB.
 *   <li>Files go into {@code /dev/shm} if it is writable, so that no contender waits for a disk.
 *   <li>{@code --huge-pages on} sets {@code GLIBC_TUNABLES=glibc.malloc.hugetlb=1} for every process, and adds
 *       {@code -XX:+UseTransparentHugePages} to each JVM that has a fixed heap. Neither affects LMDB's mapped file.
 * </ul>
 *
 * <p>The suites {@code calls}, {@code features}, {@code demander}, {@code blocks}, {@code ycsb}, {@code transactions}
 * and {@code jcache} run on JMH. On JDK 25, JMH prints a warning about its own use of {@code Unsafe}.
 *
 * <h2>What a run writes</h2>
 *
 * <p>Tables go to standard output, and progress to standard error. Each suite also writes these files into
 * {@code SUITE-jdkN} under the output directory. A run that is cut short keeps its samples and its finished table rows.
 *
 * <ul>
 *   <li>{@code samples.jsonl} has a line for each sample: what ran, its arguments and its figures. Figures that a suite
 *       measures in its own JVM appear only in its tables.
 *   <li>{@code run.json} has the command, the commit, the JDK, the machine, the tables, and whether the run is
 *       complete.
 *   <li>{@code tables.md} has the tables with their charts.
 *   <li>{@code NAME.svg} is the chart of one table, with a bar for each median and a line from the lowest sample to the
 *       highest.
 * </ul>
 */
@NullMarked
package dev.shardleaf.bench.harness;

import org.jspecify.annotations.NullMarked;
