/** The API's implementation: turns objects into rows and back. All that touches pages is in the raw package. */
@NullMarked
package dev.shardleaf.internal;

import org.jspecify.annotations.NullMarked;
