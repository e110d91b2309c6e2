package dev.shardleaf.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.output.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** A file that a report will be written to. */
public record ReportFile(TextFile file) {
    private static final String PAGE = """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Shardleaf: %s</title>
            <style>
            %s</style>
            </head>
            <body>
            <header><p>Shardleaf report</p><h1>%s</h1></header>
            <main>
            %s</main>
            </body>
            </html>
            """;

    /** Writes the page, with a title that is plain text and a body that is markup. */
    public void write(String title, String body) {
        file.write(out -> out.write(PAGE.formatted(Html.escape(title), styles(), Html.name(title), body)));
    }

    private static String styles() throws IOException {
        try (InputStream css = Objects.requireNonNull(ReportFile.class.getResourceAsStream("report.css"))) {
            return new String(css.readAllBytes(), UTF_8);
        }
    }
}
