/**
 * What a store tells its disk, as interfaces whose default methods do nothing. Writers call them and the
 * {@code durable} package implements them, so the write path knows nothing of files. {@link Journal} describes the
 * protocol.
 *
 * <p>The journal is not a {@code ChangeHook}, because a hook reads changed rows back one at a time. The journal takes
 * all of a batch's rows for one partition at once, and leaves bulk loads and transfers to files of their own.
 */
@NullMarked
package dev.shardleaf.internal.journal;

import org.jspecify.annotations.NullMarked;
