package dev.shardleaf.cli.console;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Ends the command with an exit status and a message that names the cause and the cure. */
public final class CommandException extends RuntimeException {
    public static final int FAILED = 1;
    public static final int BAD_INPUT = 2;

    private static final long serialVersionUID = 1;

    private final int exitStatus;

    private CommandException(int exitStatus, String message) {
        super(message);
        this.exitStatus = exitStatus;
    }

    /** The call was right, but the work could not be done. */
    public static CommandException failed(String message) {
        return new CommandException(FAILED, message);
    }

    /** The user has to change the call or the file. */
    public static CommandException badInput(String message) {
        return new CommandException(BAD_INPUT, message);
    }

    public static CommandException outOfRoom(long maxMemoryBytes) {
        return failed("The data does not fit in %s of page memory. Raise --max-memory, or use less data."
                .formatted(Sizes.format(maxMemoryBytes)));
    }

    /** Returns why a file operation failed. The commonest exceptions carry only the file's name. */
    public static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof EOFException) {
            return "it ends too early";
        }
        String reason = e instanceof FileSystemException refusal ? refusal.getReason() : e.getMessage();
        return Objects.requireNonNullElse(reason, e.toString());
    }

    public int exitStatus() {
        return exitStatus;
    }
}
