/**
 * What the public building blocks need to be safe on their own, outside a store: gates, checked arguments and private copies of batches.
 */
@NullMarked
package dev.shardleaf.core.internal.standalone;

import org.jspecify.annotations.NullMarked;
