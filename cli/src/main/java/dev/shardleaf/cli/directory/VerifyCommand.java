package dev.shardleaf.cli.directory;

import dev.shardleaf.DamagedStoreException;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(name = "verify", description = "Check every file of a store, and print a digest of each table.")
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
        List<String> tablesInJson = new ArrayList<>();
        for (TextTable table : tables) {
            String digest = HexFormat.of().toHexDigits(table.digest());
            text.append(String.format(
                    Locale.ROOT, "%n  %s: %,d entries, digest %s", Text.quote(table.name()), table.size(), digest));
            var members = new LinkedHashMap<String, Object>();
            members.put("name", Text.json(table.name()));
            members.put("entries", table.size());
            members.put("digest", Text.json(digest));
            tablesInJson.add(Text.jsonObject(members));
        }
        var members = new LinkedHashMap<String, Object>();
        members.put("sound", true);
        members.put("entries", tables.stream().mapToLong(TextTable::size).sum());
        members.put("tables", tablesInJson);
        print(text.toString(), members);
    }

    private void printDamaged(DamagedStoreException damage) {
        var members = new LinkedHashMap<String, Object>();
        members.put("sound", false);
        members.put("file", Text.json(damage.file().toString()));
        members.put("offset", damage.offset());
        print(directory + " is damaged", members);
    }
}
