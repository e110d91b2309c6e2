<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardleaf</groupId>
    <artifactId>shardleaf-parent</artifactId>
    <version>0.2.0</version>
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

  <profiles>
    <!-- mvn test -pl core -Pjcstress: races two threads on latches and gates, in place of the other tests. It needs two idle cores. -->
    <profile>
      <id>jcstress</id>
      <properties>
        <skipTests>true</skipTests>
        <jvm>${java.home}/bin/java</jvm>
        <jcstress.version>0.16</jcstress.version>
        <!-- About a minute in all. With -Djcstress.args="-m default" it tries each pair of compilers, for far longer. -->
        <jcstress.args>-m quick -sc false -iters 3 -time 500 -jvmArgs -XX:+TieredCompilation</jcstress.args>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.openjdk.jcstress</groupId>
          <artifactId>jcstress-core</artifactId>
          <version>${jcstress.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <!-- Apart from the default build's output, so that neither makes the other stale. -->
        <directory>${project.basedir}/target/jcstress</directory>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compileSourceRoots>
                    <root>${project.basedir}/src/jcstress/java</root>
                  </compileSourceRoots>
                  <!-- The code that jcstress generates would not pass the lint. -->
                  <compilerArgs combine.self="override"/>
                  <annotationProcessorPaths combine.self="override">
                    <path>
                      <groupId>org.openjdk.jcstress</groupId>
                      <artifactId>jcstress-core</artifactId>
                      <version>${jcstress.version}</version>
                    </path>
                  </annotationProcessorPaths>
                  <failOnWarning>false</failOnWarning>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${jvm}</executable>
                  <workingDirectory>${project.build.directory}</workingDirectory>
                  <classpathScope>test</classpathScope>
                  <commandlineArgs>-cp %classpath org.openjdk.jcstress.Main ${jcstress.args}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
