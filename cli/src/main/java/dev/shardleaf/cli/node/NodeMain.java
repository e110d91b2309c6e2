package dev.shardleaf.cli.node;

import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.node.Message.Kind;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.LogManager;

/**
 * The main class of a node process. A node never ends of its own accord, even after a failure: the command ends it.
 * So the command can tell a node that died from one that only lost its peer.
 */
final class NodeMain {
    static final String SUPPLIER = "supplier";
    static final String DEMANDER = "demander";

    private static final long PARENT_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final String role;
    private final Pipe pipe;

    private NodeMain(String role, Pipe pipe) {
        this.role = role;
        this.pipe = pipe;
    }

    /** Takes the role, and then the {@link NodeSettings}. */
    public static void main(String[] args) {
        var pipe = new Pipe(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
        System.setOut(System.err); // Only messages may reach the pipe.
        LogManager.getLogManager().reset(); // The command reports a failure once, in its own words.
        var node = new NodeMain(args[0], pipe);
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> node.report(failure));
        new Thread(node::watchParent, "parent-watch").start();
        node.obey(NodeSettings.fromArguments(List.of(args).subList(1, args.length)));
    }

    private void obey(NodeSettings settings) {
        Store store = Store.builder().maxMemory(settings.maxMemoryBytes()).open();
        Consumer<Message> handler = role.equals(SUPPLIER)
                ? new SupplierNode(store, settings, pipe)::obey
                : new DemanderNode(store, settings, pipe)::obey;
        while (true) {
            handler.accept(receive());
        }
    }

    private Message receive() {
        try {
            return pipe.receive();
        } catch (UncheckedIOException e) {
            throw abandoned();
        }
    }

    private void report(Throwable failure) {
        try {
            pipe.send(describe(failure));
        } catch (UncheckedIOException e) {
            throw abandoned();
        }
    }

    private static Message describe(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StoreFullException) {
                return Message.of(Kind.FULL);
            }
        }
        return Message.text(Kind.FAILED, failure.toString());
    }

    /** The end of the pipe says the same, but a node that is busy is not reading it. */
    private void watchParent() {
        Optional<ProcessHandle> parent = ProcessHandle.current().parent();
        while (ProcessHandle.current().parent().equals(parent)) {
            LockSupport.parkNanos(PARENT_CHECK_NANOS);
        }
        throw abandoned();
    }

    /** Never returns, and lets only its first caller speak. */
    private synchronized AssertionError abandoned() {
        System.err.println("shardleaf: The command was killed, so its " + role + " node has stopped too.");
        Runtime.getRuntime().halt(CommandException.FAILED);
        return new AssertionError("halt returned");
    }
}
