package dev.shardleaf.kafka;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;

/** How far a store's rows have got: in its changelog, which has several partitions for a global store, and in its input. */
record CommittedOffsets(Map<TopicPartition, Long> offsets, Position position) {
    /** Returns two lists, each a count and then topic, partition and offset for each item. */
    byte[] toBytes() throws IOException {
        Map<TopicPartition, Long> input = new HashMap<>();
        for (String topic : position.getTopics()) {
            position.getPartitionPositions(topic)
                    .forEach((partition, offset) -> input.put(new TopicPartition(topic, partition), offset));
        }
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        write(offsets, out);
        write(input, out);
        return bytes.toByteArray();
    }

    static CommittedOffsets read(DataInputStream in) throws IOException {
        CommittedOffsets commit = new CommittedOffsets(readOffsets(in), Position.emptyPosition());
        readOffsets(in)
                .forEach((input, offset) -> commit.position.withComponent(input.topic(), input.partition(), offset));
        return commit;
    }

    private static void write(Map<TopicPartition, Long> offsets, DataOutputStream out) throws IOException {
        out.writeInt(offsets.size());
        for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
            out.writeUTF(entry.getKey().topic());
            out.writeInt(entry.getKey().partition());
            out.writeLong(entry.getValue());
        }
    }

    private static Map<TopicPartition, Long> readOffsets(DataInputStream in) throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
        }
        return offsets;
    }
}
