package dev.shardleaf.jcache;

import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * When a cache's entries expire. The table does that by itself for the settings, and for the standard policies that it has an option for.
 * Any other policy is asked at each step.
 */
final class Lifetimes {
    /** The deadline of an entry that expires at once. */
    static final Instant OVER = Instant.EPOCH;

    private final ExpiryPolicy policy;
    private final @Nullable Duration timeToLive;
    private final @Nullable Duration idleTime;
    private final boolean leftToTable;

    Lifetimes(ExpiryPolicy policy, CacheSettings settings) {
        this.policy = policy;
        if (policy instanceof EternalExpiryPolicy) {
            timeToLive = settings.timeToLive();
            idleTime = settings.expireAfterAccess();
        } else {
            timeToLive = policy instanceof ModifiedExpiryPolicy ? finite(policy.getExpiryForCreation()) : null;
            idleTime = policy instanceof TouchedExpiryPolicy ? finite(policy.getExpiryForCreation()) : null;
        }
        leftToTable = policy instanceof EternalExpiryPolicy || timeToLive != null || idleTime != null;
    }

    boolean areLeftToTable() {
        return leftToTable;
    }

    TableOptions applyTo(TableOptions options) {
        TableOptions eternal = options.withoutExpiry();
        if (timeToLive != null) {
            return eternal.timeToLive(timeToLive);
        }
        return idleTime != null ? eternal.expireAfterAccess(idleTime) : eternal;
    }

    Instant afterCreation() {
        return leftToTable ? ofTable() : Objects.requireNonNullElse(ask(policy::getExpiryForCreation), Table.NEVER);
    }

    /** Returns null if the deadline stays. */
    @Nullable
    Instant afterUpdate() {
        return leftToTable ? ofTable() : ask(policy::getExpiryForUpdate);
    }

    /** Returns null if the deadline stays, or the table moves it. */
    @Nullable
    Instant afterAccess() {
        return leftToTable ? null : ask(policy::getExpiryForAccess);
    }

    /** Returns the latest deadline that an entry can have now, as far as that can be known. */
    Instant latest() {
        return policy instanceof CreatedExpiryPolicy || policy instanceof AccessedExpiryPolicy
                ? afterCreation()
                : ofTable();
    }

    /** Returns the deadline that the table's options give a row which is written now. */
    private Instant ofTable() {
        return fromNow(timeToLive != null ? timeToLive : idleTime);
    }

    void close() {
        CacheLog.closeOrWarn(policy);
    }

    private static @Nullable Instant ask(Supplier<javax.cache.expiry.@Nullable Duration> policy) {
        try {
            var time = policy.get();
            if (time == null) {
                return null;
            }
            return !time.isEternal() && time.getDurationAmount() == 0 ? OVER : fromNow(finite(time));
        } catch (RuntimeException e) { // The standard wants the call to go on.
            CacheLog.warn("An expiry policy failed. A new entry does not expire, and any other keeps its deadline.", e);
            return null;
        }
    }

    /** Returns null for a time that is zero or eternal. */
    private static @Nullable Duration finite(javax.cache.expiry.@Nullable Duration time) {
        return time == null || time.isEternal() || time.getDurationAmount() == 0
                ? null
                : Duration.ofMillis(time.getTimeUnit().toMillis(time.getDurationAmount()));
    }

    /** The store rounds a deadline down, and an entry must not expire early. */
    private static Instant fromNow(@Nullable Duration time) {
        return time == null ? Table.NEVER : Instant.now().plus(time).plusNanos(999_999);
    }
}
