package dev.shardleaf.internal.raw;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The hooks that hear of one partition's changes. Thread-safe. */
final class Watchers {
    private static final ChangeHook[] NONE = {};

    private volatile ChangeHook[] hooks = NONE;

    /** Returns the hooks of this moment, in an array that never changes. */
    ChangeHook[] hooks() {
        return hooks;
    }

    synchronized void add(ChangeHook hook) {
        ChangeHook[] more = Arrays.copyOf(hooks, hooks.length + 1);
        more[hooks.length] = hook;
        hooks = more;
    }

    synchronized void remove(ChangeHook hook) {
        List<ChangeHook> rest = new ArrayList<>(Arrays.asList(hooks));
        rest.remove(hook);
        hooks = rest.toArray(NONE);
    }

    /** Like {@link #loseAll}, but for the hooks that {@linkplain ChangeHook#outlastsRows stay}. */
    synchronized void dismiss(Throwable cause) {
        for (ChangeHook hook : hooks) {
            if (!hook.outlastsRows()) {
                remove(hook);
                hook.lost(cause);
            }
        }
    }

    /** Tells every hook that it will hear no more. */
    synchronized void loseAll(Throwable cause) {
        ChangeHook[] lost = hooks;
        hooks = NONE;
        for (ChangeHook hook : lost) {
            hook.lost(cause);
        }
    }
}
