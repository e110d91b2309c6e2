/**
 * A store as a transfer sees it, and the only internal package that {@code rebalance} may use. {@code TransferStore} is the way in. A
 * supplier reads a partition through an {@code Outlet}. A demander fills one through an {@code Intake}, whose {@code Preloader} stores
 * the rows. It knows no socket and no frame.
 */
@NullMarked
package dev.shardleaf.internal.transfer;

import org.jspecify.annotations.NullMarked;
