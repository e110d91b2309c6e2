/**
 * A store as a transfer sees it. {@link TransferStore} is the way in. The {@code rebalance} module may use no other
 * internal package of the store except {@code lineage}, and this one knows no socket and no frame. The sending node, or
 * <em>supplier</em>, reads a partition through an {@link Outlet}. The receiving node, or <em>demander</em>, fills one
 * through an {@link Intake}.
 *
 * <h2>Receiving rows</h2>
 *
 * <p>Rows come in frames of 512 KiB. In {@code rebalance}, {@code FrameReader} copies a frame into one array, which
 * then serves as the batch, and {@code SupplyChecker} checks all its keys, so that a bad frame changes nothing. The
 * {@link Intake} takes the partition's write lock. Its {@link Preloader} creates all the rows, and then their entries,
 * so a row is copied only twice on this side of the socket. A row is rolled back if its key already has one, if the
 * application has written that key meanwhile, if the {@code EntryInitializer} refuses it or throws, or if no room can
 * be made. A partition that fits one frame is never cut, so its index is built in one step.
 *
 * <p>A backup that is being copied anew has two sets of rows. Writers and the transfer work on the new set, while
 * readers are shown the old one.
 *
 * <h2>Finding a difference</h2>
 *
 * <p>A backup that has missed writes finds them with a {@link Sketch}, an invertible Bloom table whose cells carry
 * keys. Narrowing down key ranges instead would need an order that both stores share, which hash tables with different
 * secrets lack. Cells with only hashes would need a second pass to find the rows. The two copies' positions bound the
 * difference, so the first sketch is nearly always large enough, and a copy that differs in most rows is not sketched
 * at all. Writers correct the supplier's sketch as they go (see {@link RunningSummary}), so the patch is exact at the
 * moment when it is queued.
 *
 * <h2>Speed in a fresh JVM</h2>
 *
 * <p>A JVM's first transfer is bound by the processor, and no one method takes much of the time. A demander without TLS
 * uses the JDK's socket, because loading netty would take about an eighth of it. These other ways to shorten it are not
 * worth their cost:
 *
 * <ul>
 *   <li>Sending whole pages and translating their links saves about a quarter, if no row is checked. But it is a second
 *       path, since rows are still needed for other page sizes, hash tables, initializers and the application's own
 *       writes.
 *   <li>Loading no classes, as with a class-data archive, saves about a twentieth, and needs a JVM flag.
 *   <li>Gathering rows straight into the frame's direct buffer saves nothing measurable, and needs a second kind of row
 *       buffer.
 *   <li>Writing a copy's files on another thread saves nothing measurable, so only their syncs are done there.
 * </ul>
 */
@NullMarked
package dev.shardleaf.internal.transfer;

import org.jspecify.annotations.NullMarked;
