/**
 * What threads wait on and share: gates, pauses, pools of working memory, and the checks that refuse a call which would
 * deadlock.
 *
 * <p>Working buffers come from a shared {@link ScratchPool}, and not from thread-local variables, so that a thread
 * keeps nothing once its call has returned. {@link Backoff} keeps its state in an {@code int}, whereas Agrona's
 * {@code IdleStrategy} would need an object for each contended wait.
 */
@NullMarked
package dev.shardleaf.core.internal.sync;

import org.jspecify.annotations.NullMarked;
