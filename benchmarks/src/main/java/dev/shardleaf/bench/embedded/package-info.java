/** One store in one JVM: single keys beside the peers, batches against single keys, and two threads against one. */
@NullMarked
package dev.shardleaf.bench.embedded;

import org.jspecify.annotations.NullMarked;
