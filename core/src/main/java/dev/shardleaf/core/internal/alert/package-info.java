/**
 * Reports trouble. {@link Damage} tells a caller that an invariant is broken, and {@link Alerts} logs the problems that
 * no caller would hear of.
 */
@NullMarked
package dev.shardleaf.core.internal.alert;

import org.jspecify.annotations.NullMarked;
