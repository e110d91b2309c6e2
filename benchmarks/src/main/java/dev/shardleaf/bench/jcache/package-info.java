/** The JCache provider beside Ehcache's off-heap tier, through the same calls. */
@NullMarked
package dev.shardleaf.bench.jcache;

import org.jspecify.annotations.NullMarked;
