package dev.shardleaf.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void printsOnlyTheStepsToAFile() {
        assertThat(show(false)).isEqualToNormalizingNewlines("Loading\nDone\n");
    }

    @Test
    void drawsACountOnATerminalAndErasesIt() {
        assertThat(show(true))
                .isEqualToNormalizingNewlines(
                        "Loading\n\r\033[K  [###############---------------] 50%  1,000 entries\r\033[KDone\n");
    }

    private static String show(boolean terminal) {
        var err = new StringWriter();
        var progress = new Progress(new PrintWriter(err), terminal);
        progress.say("Loading");
        progress.count(1000, 2000);
        progress.say("Done");
        return err.toString();
    }
}
