<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardleaf</groupId>
    <artifactId>shardleaf-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>shardleaf-freelist</artifactId>
  <description>Data pages, and the buckets that find room for rows.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardleaf</groupId>
      <artifactId>shardleaf-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
