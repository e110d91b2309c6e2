/**
 * Draws a store and a rebalance as one HTML page, which needs neither a network nor scripts. Reads the store through its
 * public API only. Text from users enters the page through {@code Html.name} or {@code Html.escape}, and in no other way.
 */
package dev.shardleaf.cli.report;
