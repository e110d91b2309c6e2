package dev.shardleaf.internal.definition;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The names of codecs that have parts, which is how a table remembers a record's shape. No class is named in them:
 *
 * <pre>
 * record(id long, state enum(NEW, PAID), lines list(record(item String, count int)))
 * </pre>
 */
public final class Shapes {
    /** A shape is a property of its table, and so must fit a string of the wire format. */
    private static final int MAX_BYTES = 30_000;

    private static final String RECORD = "record";
    private static final String ENUM = "enum";
    private static final String LIST = "list";
    private static final String COMPOSITE = "composite";
    private static final String SEPARATOR = ", ";

    private Shapes() {}

    public static String ofRecord(List<String> components) {
        return join(RECORD, components);
    }

    public static String ofComponent(String name, String shape) {
        return name + " " + shape;
    }

    public static String ofEnum(List<String> constants) {
        return join(ENUM, constants);
    }

    public static String ofList(String element) {
        return join(LIST, List.of(element));
    }

    public static String ofComposite(List<String> parts) {
        return join(COMPOSITE, parts);
    }

    static boolean isRecord(String shape) {
        return shape.startsWith(RECORD + "(") && shape.endsWith(")");
    }

    /** Returns whether both are records, and the second is the first with more components at its end. */
    public static boolean grows(String from, String to) {
        int shared = from.length() - 1;
        return isRecord(from)
                && isRecord(to)
                && to.length() > from.length()
                && to.regionMatches(0, from, 0, shared)
                && (from.charAt(shared - 1) == '(' || to.startsWith(SEPARATOR, shared));
    }

    /** Returns whether {@link #difference} has more to say of two codecs than their names do. */
    public static boolean areComparable(String stored, String wanted) {
        return kindOf(stored).equals(kindOf(wanted)) && stored.contains(RECORD + "(") && !stored.equals(wanted);
    }

    /** Names the first thing in which the wanted shape departs from the stored one. */
    public static String difference(String stored, String wanted) {
        String path = "";
        String was = stored;
        String now = wanted;
        while (kindOf(was).equals(kindOf(now))) {
            String kind = kindOf(was);
            List<String> before = partsOf(was);
            List<String> after = partsOf(now);
            int at = 0;
            while (at < before.size() && at < after.size() && before.get(at).equals(after.get(at))) {
                at++;
            }
            String old = at < before.size() ? before.get(at) : "";
            String next = at < after.size() ? after.get(at) : "";
            if (kind.equals(ENUM)) {
                return "in component '%s', %s".formatted(path, replaced("constant", old, next));
            }
            if (kind.equals(RECORD)) {
                String oldPath = pathOf(path, old);
                String nextPath = pathOf(path, next);
                if (!oldPath.equals(nextPath)) {
                    return replaced("component", oldPath, nextPath);
                }
                path = oldPath;
                old = old.substring(old.indexOf(' ') + 1);
                next = next.substring(next.indexOf(' ') + 1);
            }
            if (old.isEmpty() || next.isEmpty()) {
                break;
            }
            was = old;
            now = next;
        }
        return "%s was %s and is now %s".formatted(path.isEmpty() ? "a part" : "component '" + path + "'", was, now);
    }

    private static String replaced(String what, String old, String next) {
        if (old.isEmpty()) {
            return "%s '%s' is new".formatted(what, next);
        }
        return next.isEmpty()
                ? "%s '%s' is missing".formatted(what, old)
                : "%s '%s' is in the place of '%s'".formatted(what, next, old);
    }

    private static String pathOf(String parent, String component) {
        String name = component.split(" ", 2)[0];
        return name.isEmpty() || parent.isEmpty() ? name : parent + "." + name;
    }

    private static String kindOf(String shape) {
        int open = shape.indexOf('(');
        return open < 0 ? shape : shape.substring(0, open);
    }

    private static List<String> partsOf(String shape) {
        List<String> parts = new ArrayList<>();
        int from = kindOf(shape).length() + 1;
        for (int at = from, depth = 0; at < shape.length() && depth >= 0; at++) {
            char c = shape.charAt(at);
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
            if (at > from && (depth < 0 || (depth == 0 && shape.startsWith(SEPARATOR, at)))) {
                parts.add(shape.substring(from, at));
                from = at + SEPARATOR.length();
            }
        }
        return parts;
    }

    private static String join(String kind, List<String> parts) {
        String shape = kind + "(" + String.join(SEPARATOR, parts) + ")";
        int bytes = shape.getBytes(StandardCharsets.UTF_8).length;
        if (bytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    ("The shape that begins '%.60s' takes %,d bytes, and the limit is %,d. Use fewer components, or a"
                                    + " String in place of a large enum.")
                            .formatted(shape, bytes, MAX_BYTES));
        }
        return shape;
    }
}
