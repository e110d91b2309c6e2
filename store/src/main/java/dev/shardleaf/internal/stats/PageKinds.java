package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.core.internal.page.PageHeader;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the kinds in page headers into the public ones. */
final class PageKinds {
    private PageKinds() {}

    /** Returns null for a free page. */
    static @Nullable PageKind of(int headerKind) {
        return switch (headerKind) {
            case PageHeader.DATA -> PageKind.DATA;
            case PageHeader.FRAGMENT -> PageKind.FRAGMENT;
            case PageHeader.NODE, PageHeader.BUCKET -> PageKind.INDEX;
            case PageHeader.STAGE -> PageKind.STAGING;
            case PageHeader.OLD_VERSIONS -> PageKind.OLD_VERSIONS;
            case PageHeader.USES -> PageKind.EVICTION;
            default -> null;
        };
    }

    static Map<PageKind, Long> count(long[] pagesByHeaderKind) {
        Map<PageKind, Long> pages = new EnumMap<>(PageKind.class);
        for (int headerKind = 0; headerKind < pagesByHeaderKind.length; headerKind++) {
            PageKind kind = of(headerKind);
            if (kind != null) {
                pages.merge(kind, pagesByHeaderKind[headerKind], Long::sum);
            }
        }
        return Collections.unmodifiableMap(pages);
    }
}
