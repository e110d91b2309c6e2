package dev.shardleaf.cli.directory;

import dev.shardleaf.DamagedStoreException;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
        name = "verify",
        description = "Check every file of a store, and print a digest of each table.",
        footer = {
            "",
            "Fields of the --json result:",
            "  sound         Whether the store is undamaged",
            "  entries       If it is, the rows in all tables",
            "  tables        If it is, the name, entries and digest of each table",
            "  file, offset  If it is not, where the damage is"
        })
final class VerifyCommand extends StoreCommand {
    VerifyCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        try (Store store = openToRead()) {
            store.verify();
            printSound(TextTable.all(store));
        } catch (DamagedStoreException e) {
            printDamaged(e);
            throw e;
        }
    }

    private void printSound(List<TextTable> tables) {
        var text = new StringBuilder(directory + " is sound");
        List<JsonObject> objects = new ArrayList<>();
        for (TextTable table : tables) {
            String digest = Text.digest(table.digest());
            text.append(String.format(
                    Locale.ROOT, "%n  %s: %,d entries, digest %s", Text.quote(table.name()), table.size(), digest));
            objects.add(new JsonObject()
                    .add("name", table.name())
                    .add("entries", table.size())
                    .add("digest", digest));
        }
        long entries = tables.stream().mapToLong(TextTable::size).sum();
        print(
                text.toString(),
                new JsonObject().add("sound", true).add("entries", entries).addObjects("tables", objects));
    }

    private void printDamaged(DamagedStoreException damage) {
        JsonObject result = new JsonObject()
                .add("sound", false)
                .add("file", damage.file().toString())
                .add("offset", damage.offset());
        print(directory + " is damaged", result);
    }
}
