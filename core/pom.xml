<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardleaf</groupId>
    <artifactId>shardleaf-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>shardleaf-core</artifactId>
  <description>Page memory, latches and row batches.</description>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <!-- The stubs let JDK 17 compile calls to java.lang.foreign. None of them reaches the jar. -->
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java</root>
                <root>${project.basedir}/src/main/stubs</root>
              </compileSourceRoots>
              <excludes>
                <exclude>java/**</exclude>
              </excludes>
              <implicit>none</implicit>
              <!-- javac's warning about sun.misc.Unsafe cannot be turned off. .ci/run fails on any other. -->
              <failOnWarning>false</failOnWarning>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <sourcepath>${project.basedir}/src/main/java${path.separator}${project.basedir}/src/main/stubs</sourcepath>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
