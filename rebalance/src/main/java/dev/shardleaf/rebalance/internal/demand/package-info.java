/**
 * The demander's state machine. One thread runs it; only the {@code ProgressMeter} and the futures are seen by others.
 *
 * <p>A transfer is a series of sessions, usually one, and a session is a series of connections. A new connection
 * resumes the session from its last applied frame. A new session demands again whatever is not finished. The copies
 * outlive both.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.demand;

import org.jspecify.annotations.NullMarked;
