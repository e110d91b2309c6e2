/**
 * Turns what users pass in into what rows hold: keys and values through their codecs, ranges, and times. It works on
 * heap buffers, takes no lock, and knows nothing of tables.
 */
@NullMarked
package dev.shardleaf.internal.encoding;

import org.jspecify.annotations.NullMarked;
