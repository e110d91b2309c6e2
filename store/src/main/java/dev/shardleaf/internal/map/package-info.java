/**
 * Shows a table as the JDK's collections: a navigable map with its views, and streams. It keeps no state except its
 * bounds, and uses only the table's public methods.
 */
@NullMarked
package dev.shardleaf.internal.map;

import org.jspecify.annotations.NullMarked;
