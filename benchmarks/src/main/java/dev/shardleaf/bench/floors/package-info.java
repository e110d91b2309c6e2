/**
 * What the machine allows: two bare programs that do only the unavoidable part of a lookup and of a transfer, with no locks, writers,
 * faults or keys of varying length. They are not part of the project, so the suite is given the directory of their sources.
 *
 * <ul>
 *   <li>{@code LookupFloor ENTRIES} reads 100-byte values through a tree of 8-byte keys, and prints the nanoseconds for a key as
 *       {@code {"get": N, "getAll": N}}.
 *   <li>{@code TransferFloor ENTRIES MIN MAX} moves rows with values of those lengths between two fresh JVMs on loopback, and prints
 *       {@code {"seconds": N}}.
 * </ul>
 *
 * The sizes are those of the suites {@code calls} and {@code rebalance}.
 */
@NullMarked
package dev.shardleaf.bench.floors;

import org.jspecify.annotations.NullMarked;
