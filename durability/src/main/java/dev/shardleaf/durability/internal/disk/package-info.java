/** All that durability asks of a file system, so that a test can put a failing one in its place. */
package dev.shardleaf.durability.internal.disk;
