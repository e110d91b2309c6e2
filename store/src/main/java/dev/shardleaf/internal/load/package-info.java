/**
 * A loader's buffers and threads, for encoded rows. It reaches a table only through write scopes.
 * Lock order: the dispatcher, then a queue. No lock of the loader is held during a write to the table.
 */
@NullMarked
package dev.shardleaf.internal.load;

import org.jspecify.annotations.NullMarked;
