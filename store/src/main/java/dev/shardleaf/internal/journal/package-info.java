/**
 * What a store tells its disk, as interfaces whose defaults do nothing. Writers call them and {@code durable} implements
 * them, so the write path knows no file. {@link dev.shardleaf.internal.journal.Journal} has the protocol.
 */
@NullMarked
package dev.shardleaf.internal.journal;

import org.jspecify.annotations.NullMarked;
