/**
 * The API's implementation: turns objects into rows and back, and touches no page. Each {@code Typed} class stands behind the
 * interface of that name, and hands its rows to a package below: most to {@code write} and {@code read}.
 */
@NullMarked
package dev.shardleaf.internal;

import org.jspecify.annotations.NullMarked;
