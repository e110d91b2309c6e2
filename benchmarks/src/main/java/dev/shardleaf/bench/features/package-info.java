/** What each feature costs, as a ratio to the plain operation that it is built on. JMH times both. */
@NullMarked
package dev.shardleaf.bench.features;

import org.jspecify.annotations.NullMarked;
