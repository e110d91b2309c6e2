package dev.shardleaf.rebalance.example;

/** One write: a random id at a place in a partition's chain, from 1 up, and the id that its writer found before it, or 0. */
record Link(int partition, long place, long id, long previous) {
    static Link parse(String text) {
        String[] fields = text.split(" ", -1);
        return new Link(
                Integer.parseInt(fields[0]),
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                Long.parseLong(fields[3]));
    }

    String format() {
        return partition + " " + place + " " + id + " " + previous;
    }
}
