/**
 * Reports trouble: {@link Damage} tells the caller of a broken invariant, and {@link Alerts} tells the operator what no caller hears of.
 */
@NullMarked
package dev.shardleaf.core.internal.alert;

import org.jspecify.annotations.NullMarked;
