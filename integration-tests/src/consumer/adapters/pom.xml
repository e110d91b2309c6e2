<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>consumer</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>adapters</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.shardleaf</groupId>
      <artifactId>shardleaf-infinispan</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardleaf</groupId>
      <artifactId>shardleaf-kafka-streams</artifactId>
    </dependency>
    <dependency>
      <groupId>org.infinispan</groupId>
      <artifactId>infinispan-core</artifactId>
      <version>${infinispan.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>
