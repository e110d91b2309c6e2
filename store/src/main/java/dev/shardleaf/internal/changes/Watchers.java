package dev.shardleaf.internal.changes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The hooks that hear of one partition's changes. Thread-safe. */
public final class Watchers {
    private static final ChangeHook[] NONE = {};

    private volatile ChangeHook[] hooks = NONE;

    /** Returns the hooks of this moment, in an array that never changes. */
    public ChangeHook[] hooks() {
        return hooks;
    }

    public synchronized void add(ChangeHook hook) {
        ChangeHook[] more = Arrays.copyOf(hooks, hooks.length + 1);
        more[hooks.length] = hook;
        hooks = more;
    }

    public synchronized void remove(ChangeHook hook) {
        List<ChangeHook> rest = new ArrayList<>(Arrays.asList(hooks));
        rest.remove(hook);
        hooks = rest.toArray(NONE);
    }

    /** Like {@link #loseAll}, but for the hooks that {@linkplain ChangeHook#outlastsRows stay}. */
    public synchronized void dismiss(Throwable cause) {
        for (ChangeHook hook : hooks) {
            if (!hook.outlastsRows()) {
                remove(hook);
                hook.lost(cause);
            }
        }
    }

    /** Tells every hook that it will hear no more. */
    public synchronized void loseAll(Throwable cause) {
        ChangeHook[] lost = hooks;
        hooks = NONE;
        for (ChangeHook hook : lost) {
            hook.lost(cause);
        }
    }
}
