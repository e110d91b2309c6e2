<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of JUnit, netty and SLF4J would be forced on those who import it. -->
  <groupId>dev.shardleaf</groupId>
  <artifactId>shardleaf-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <description>Keeps Shardleaf's libraries at one version.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-freelist</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-btree</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-hashindex</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-durability</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-rebalance</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-infinispan</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-kafka-streams</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-jcache</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.shardleaf</groupId>
        <artifactId>shardleaf-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- "mvn spotless:apply" at the root needs every module to know the plugin. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
