package dev.shardleaf.cli.output;

import java.io.IOException;
import java.util.List;

/** Writes one record's fields in some format. */
public interface RecordWriter {
    void write(List<String> fields) throws IOException;
}
