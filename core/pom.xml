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
              <compilerArgs combine.children="append">
                <arg>-XDignore.symbol.file</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Only javac 17, and only without a release flag, can be told not to warn about sun.misc.Unsafe. -->
    <profile>
      <id>no-unsafe-warning</id>
      <activation>
        <jdk>[17,18)</jdk>
      </activation>
      <properties>
        <maven.compiler.release/>
        <maven.compiler.source>17</maven.compiler.source>
        <maven.compiler.target>17</maven.compiler.target>
      </properties>
    </profile>
    <profile>
      <id>unsafe-warning</id>
      <activation>
        <jdk>[18,)</jdk>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>false</maven.compiler.failOnWarning>
      </properties>
    </profile>
  </profiles>
</project>
