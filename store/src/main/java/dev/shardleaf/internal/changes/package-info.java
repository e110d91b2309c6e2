/**
 * Carries changes out of the write path. A partition's writer calls each {@link ChangeHook} with its locks held, so a
 * hook never waits. A listener's hook copies the rows to a {@link ChangeQueue}, and the listener's own thread decodes
 * them. This package calls nothing else in the store, so its monitors come late in the lock order.
 */
@NullMarked
package dev.shardleaf.internal.changes;

import org.jspecify.annotations.NullMarked;
