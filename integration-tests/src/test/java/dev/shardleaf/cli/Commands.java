package dev.shardleaf.cli;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs the command line in this JVM. */
public final class Commands {
    private Commands() {}

    /** Returns the exit status and standard error of a command, as one text. */
    public static String run(String... args) {
        StringWriter err = new StringWriter();
        int status = Main.run(args, new PrintWriter(new StringWriter()), new PrintWriter(err, true));
        return "status " + status + ": " + err;
    }
}
