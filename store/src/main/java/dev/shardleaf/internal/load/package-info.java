/**
 * A loader's buffers and threads, for encoded rows. It reaches a table only through write scopes.
 * Lock order: the load, a lane, then the table's locks. A lane's thread holds no lock of the loader while it writes.
 */
@NullMarked
package dev.shardleaf.internal.load;

import org.jspecify.annotations.NullMarked;
