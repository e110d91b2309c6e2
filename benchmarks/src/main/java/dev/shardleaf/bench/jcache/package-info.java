/**
 * Times Shardleaf's JCache provider beside Ehcache with only its off-heap tier.
 *
 * <p>One thread makes the same JCache calls on both. Each provider has a typed cache with room for every entry, and
 * uses its own serializers. Every read is a hit, and every write overwrites an entry with an equal value. The values
 * are checked once, after the timing.
 *
 * <p>A single call to Shardleaf spends much of its time waiting for main memory, first for the index and then for the
 * row. {@code getAll} and {@code putAll} overlap those waits.
 *
 * <pre>
 * ./shardleaf-bench jcache --shapes long-bytes --entries 3000000
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.jcache;

import org.jspecify.annotations.NullMarked;
