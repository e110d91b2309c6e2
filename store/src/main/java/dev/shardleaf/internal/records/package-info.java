/**
 * The bytes of a record: works out its shape once, by reflection, and composes method handles that write and read it. Every
 * encoding here tells where it ends, sorts as its values do, and never changes. Knows nothing of tables.
 */
@NullMarked
package dev.shardleaf.internal.records;

import org.jspecify.annotations.NullMarked;
