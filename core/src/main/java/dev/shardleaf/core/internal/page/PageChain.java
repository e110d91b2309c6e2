package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import java.util.function.IntConsumer;

/**
 * The pages that an owner has in use, chained through their headers from the newest to the oldest, and a hand that goes round them
 * the other way. The owner's monitor guards it.
 */
final class PageChain {
    private final PagePool pool;
    private int newest = NO_PAGE;
    private int oldest = NO_PAGE;
    private int hand = NO_PAGE;

    PageChain(PagePool pool) {
        this.pool = pool;
    }

    int newest() {
        return newest;
    }

    /** Returns the next newer page or, after the newest, the oldest. */
    int after(int pageId) {
        int newerId = PageHeader.previous(pool.address(pageId));
        return newerId != NO_PAGE ? newerId : oldest;
    }

    int hand() {
        return hand != NO_PAGE ? hand : oldest;
    }

    void moveHand(int pageId) {
        hand = pageId;
    }

    /** Adds some consecutive pages, of which the last becomes the newest. */
    void addAll(int firstId, int pages) {
        int lastId = firstId + pages - 1;
        for (int pageId = firstId; pageId <= lastId; pageId++) {
            long page = pool.address(pageId);
            PageHeader.setPrevious(page, pageId == lastId ? NO_PAGE : pageId + 1);
            PageHeader.setNext(page, pageId == firstId ? newest : pageId - 1);
        }
        if (newest != NO_PAGE) {
            PageHeader.setPrevious(pool.address(newest), firstId);
        } else {
            oldest = firstId;
        }
        newest = lastId;
    }

    void remove(int pageId) {
        int newerId = PageHeader.previous(pool.address(pageId));
        int olderId = PageHeader.next(pool.address(pageId));
        if (newerId != NO_PAGE) {
            PageHeader.setNext(pool.address(newerId), olderId);
        } else {
            newest = olderId;
        }
        if (olderId != NO_PAGE) {
            PageHeader.setPrevious(pool.address(olderId), newerId);
        } else {
            oldest = newerId;
        }
        if (hand == pageId) {
            hand = newerId;
        }
    }

    /** Gives every page back to the pool. */
    void giveBack() {
        pool.freePages().giveBackChain(newest);
        newest = NO_PAGE;
        oldest = NO_PAGE;
        hand = NO_PAGE;
    }

    /** Checks that the chain has this many pages and is linked both ways, and hands over each id. */
    void verify(int pages, IntConsumer verifyPage) {
        int previousId = NO_PAGE;
        int pageId = newest;
        for (int i = 0; i < pages; i++) {
            Damage.check(pool.exists(pageId), "a chain of pages breaks after page", previousId);
            verifyPage.accept(pageId);
            long page = pool.address(pageId);
            Damage.check(PageHeader.previous(page) == previousId, "a page's back link is wrong", pageId);
            previousId = pageId;
            pageId = PageHeader.next(page);
        }
        Damage.check(pageId == NO_PAGE, "a chain of pages runs on to page", pageId);
        Damage.check(oldest == previousId, "a chain of pages does not end with page", oldest);
    }
}
