/**
 * Makes a store outlast its process: gives its tables and partitions a journal in a directory, and recovers them from
 * it. Owns the translation between the store's terms and the durability module's, exceptions included.
 */
package dev.shardleaf.internal.durable;
