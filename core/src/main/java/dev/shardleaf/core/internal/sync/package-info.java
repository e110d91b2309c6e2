/**
 * What threads wait on and share: gates, pauses, pools of working memory, and the checks that refuse a call which would hang.
 */
@NullMarked
package dev.shardleaf.core.internal.sync;

import org.jspecify.annotations.NullMarked;
