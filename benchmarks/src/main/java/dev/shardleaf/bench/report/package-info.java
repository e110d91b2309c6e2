/** What a run leaves behind: its JSON, tables and charts, and their way into the docs. Measures nothing. */
@NullMarked
package dev.shardleaf.bench.report;

import org.jspecify.annotations.NullMarked;
