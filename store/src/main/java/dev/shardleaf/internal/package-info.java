/**
 * The implementation of the public API. It turns objects into rows and back, and touches no page. Each class whose name
 * starts with {@code Typed} implements the interface of that name, and hands its rows to a package below this one,
 * mostly to {@code write} or {@code read}.
 */
@NullMarked
package dev.shardleaf.internal;

import org.jspecify.annotations.NullMarked;
