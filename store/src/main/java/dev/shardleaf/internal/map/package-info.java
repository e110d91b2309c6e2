/**
 * A table as the JDK's collections: a navigable map with its views, and streams. It keeps no state but its bounds, and
 * works through the table's public calls alone.
 */
@NullMarked
package dev.shardleaf.internal.map;

import org.jspecify.annotations.NullMarked;
